#include "kernels/per_level/lanes.hpp"

namespace foldspan::kernels {
namespace {

template <std::size_t Rows, bool Squares, class Value>
void add_some_rows(const Value* data, const Selection& source, std::size_t first, double* sums, double* squares) {
    std::array<const Value*, Rows> rows{};
    std::array<double, Rows> weights{};
    for (std::size_t i = 0; i < Rows; ++i) {
        rows[i] = data + source.start(first + i);
        weights[i] = source.weight(first + i);
    }
    const double* centres = source.centre;
    const std::size_t cols = source.cols;
    std::size_t col = 0;
    for (; col + Lanes::size <= cols; col += Lanes::size) {
        const Lanes centre = load(centres + col);
        Lanes sum(0.0);
        Lanes square(0.0);
        for (std::size_t i = 0; i < Rows; ++i) {
            const Lanes value = load(rows[i] + col) - centre;
            sum = multiply_add(value, Lanes(weights[i]), sum);
            if constexpr (Squares) {
                square = multiply_add(value * Lanes(weights[i]), value, square);
            }
        }
        (load(sums + col) + sum).store_unaligned(sums + col);
        if constexpr (Squares) {
            (load(squares + col) + square).store_unaligned(squares + col);
        }
    }
    for (; col < cols; ++col) {
        double sum = 0;
        double square = 0;
        for (std::size_t i = 0; i < Rows; ++i) {
            const double value = rows[i][col] - centres[col];
            sum = multiply_add(value, weights[i], sum);
            if constexpr (Squares) {
                square = multiply_add(value * weights[i], value, square);
            }
        }
        sums[col] += sum;
        if constexpr (Squares) {
            squares[col] += square;
        }
    }
}

template <bool Squares>
void add_all_rows(const Selection& source, double* sums, double* squares) {
    constexpr std::size_t together = 6;
    const auto add = [&](const auto* data) {
        std::size_t first = 0;
        for (; first + together <= source.count; first += together) {
            add_some_rows<together, Squares>(data, source, first, sums, squares);
        }
        for (; first < source.count; ++first) {
            add_some_rows<1, Squares>(data, source, first, sums, squares);
        }
    };
    std::visit(add, source.data);
}

void add_rows(const Selection& source, double* sums) { add_all_rows<false>(source, sums, nullptr); }

}  // namespace

FOLDSPAN_KERNEL_TABLE(RowSumKernels, row_sum){.add_rows = add_rows, .add_rows_and_squares = add_all_rows<true>};

}  // namespace foldspan::kernels
