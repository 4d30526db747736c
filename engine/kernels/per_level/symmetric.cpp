#include "kernels/per_level/lanes.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::kernels {
namespace {

/// Finishes row `row` of the factor, whose rows before `first` have been subtracted already.
bool factor_row(const Block& strip, std::size_t first, std::size_t row) {
    double* values = strip[row];
    double pivot = values[row];
    for (std::size_t above = first; above < row; ++above) {
        pivot = multiply_add(-strip[above][row], strip[above][row], pivot);
    }
    if (!(pivot > 0)) {
        return false;
    }
    const double root = std::sqrt(pivot);
    const Lanes inverse(1 / root);
    const std::size_t start = row / panel_width * panel_width;
    const std::size_t end = whole_panels(strip.cols);
    const std::size_t stride = strip.stride;
    for (std::size_t col = start; col < end; col += panel_width) {
        std::array<Lanes, vectors_per_panel> sums;
        for (std::size_t part = 0; part < vectors_per_panel; ++part) {
            sums[part] = load(values + col + part * Lanes::size);
        }
        for (const double* above = values - (row - first) * stride; above != values; above += stride) {
            for (std::size_t part = 0; part < vectors_per_panel; ++part) {
                sums[part] = multiply_add(Lanes(-above[row]), load(above + col + part * Lanes::size), sums[part]);
            }
        }
        for (std::size_t part = 0; part < vectors_per_panel; ++part) {
            (sums[part] * inverse).store_unaligned(values + col + part * Lanes::size);
        }
    }
    values[row] = root;
    return true;
}

bool factor_strip(const Block& strip) {
    constexpr std::size_t together = 6;
    for (std::size_t first = 0; first < strip.rows; first += together) {
        const std::size_t rows = std::min(together, strip.rows - first);
        const std::size_t col = first / panel_width * panel_width;
        if (first > 0) {
            const Factor left{strip.data + first, rows, first, panel_width, 1, strip.stride};
            multiply_tiles(left, strip.part(0, col, first, strip.cols - col).by_columns(),
                           strip.part(first, col, rows, strip.cols - col), Update::subtract, Region::all);
        }
        for (std::size_t row = first; row < first + rows; ++row) {
            if (!factor_row(strip, first, row)) {
                return false;
            }
        }
    }
    return true;
}

/// Two rows of one pass. Sharing the loads of the vectors between them leaves the loop bound by its arithmetic.
class RowPair {
public:
    RowPair(const Block& matrix, std::size_t row, const Reflection& vectors) : vectors_(vectors) {
        for (std::size_t i = 0; i < 2; ++i) {
            rows_[i] = {matrix[row + i], Lanes(vectors.reflector[row + i]), Lanes(vectors.correction[row + i]),
                        Lanes(vectors.next[row + i]), Lanes(0.0)};
        }
    }

    /// Off the diagonal panel, an entry stands for its mirror image too.
    template <bool Mirrored>
    void update(std::size_t col) {
        const Lanes reflector = load(vectors_.reflector + col);
        const Lanes correction = load(vectors_.correction + col);
        const Lanes next = load(vectors_.next + col);
        Lanes product = Mirrored ? load(vectors_.product + col) : Lanes(0.0);
        for (Row& row : rows_) {
            const Lanes entry =
                xsimd::fnma(row.correction, reflector, xsimd::fnma(row.reflector, correction, load(row.values + col)));
            entry.store_unaligned(row.values + col);
            row.sum = xsimd::fma(entry, next, row.sum);
            product = xsimd::fma(entry, row.next, product);
        }
        if constexpr (Mirrored) {
            product.store_unaligned(vectors_.product + col);
        }
    }

    [[nodiscard]] double sum(std::size_t i) const { return sum_of(rows_[i].sum); }

private:
    struct Row {
        double* values;
        Lanes reflector;
        Lanes correction;
        Lanes next;
        Lanes sum;
    };

    Reflection vectors_;
    std::array<Row, 2> rows_;
};

void reflect(const Block& matrix, std::size_t first, const Reflection& vectors) {
    const std::size_t end = whole_panels(matrix.cols);
    for (std::size_t row = first / 2 * 2; row < matrix.rows; row += 2) {
        RowPair pair(matrix, row, vectors);
        const std::size_t diagonal = row / panel_width * panel_width;
        for (std::size_t col = diagonal; col < diagonal + panel_width; col += Lanes::size) {
            pair.update<false>(col);
        }
        for (std::size_t col = diagonal + panel_width; col < end; col += Lanes::size) {
            pair.update<true>(col);
        }
        vectors.product[row] += pair.sum(0);
        vectors.product[row + 1] += pair.sum(1);
    }
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(SymmetricKernels, symmetric){.factor_strip = factor_strip, .reflect = reflect};

}  // namespace foldspan::kernels
