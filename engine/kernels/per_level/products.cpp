// The product is written out here because a library's does not fit. Eigen and BLAS repack both factors in every call,
// which costs as much as the arithmetic when one has a dozen rows, and they round an entry differently at the edge of
// a matrix. Here a shared factor is packed once, and every entry is the same chain of multiply-adds wherever it lies,
// so a split's numbers do not depend on the splits that share its product.

#include "kernels/per_level/lanes.hpp"

#include <algorithm>

namespace foldspan::kernels {
namespace {

/// As many rows as leave room in the registers for one row of the right factor.
constexpr std::size_t tile_rows = vectors_per_panel > 2 ? 3 : 6;
/// A stretch of a panel that stays in the first-level cache. It fixes the order of sums, so it is never tuned to a CPU.
constexpr std::size_t stretch = 256;

struct Tile {
    const Factor& left;
    std::size_t left_offset;
    const double* right;
    const double* right_next;  ///< The next panel, which is fetched from memory while this one is used.
    std::size_t right_step;
    std::size_t depth;
    Update update;
};

template <std::size_t Rows>
void multiply_tile(const Tile& tile, std::size_t first_row, double* out, std::size_t stride) {
    std::array<const double*, Rows> left{};
    std::array<Lanes, Rows * vectors_per_panel> sums;
#pragma GCC unroll 8
    for (std::size_t row = 0; row < Rows; ++row) {
        left[row] = tile.left.lane(first_row + row) + tile.left_offset;
        __builtin_prefetch(out + row * stride);
    }
    sums.fill(Lanes(0.0));

    const std::size_t left_step = tile.left.depth_step;
#pragma GCC unroll 2
    for (std::size_t k = 0; k < tile.depth; ++k) {
        const double* right = tile.right + k * tile.right_step;
        __builtin_prefetch(tile.right_next + k * tile.right_step, 0, 2);
#pragma GCC unroll 8
        for (std::size_t row = 0; row < Rows; ++row) {
            const Lanes value(left[row][k * left_step]);
#pragma GCC unroll 4
            for (std::size_t part = 0; part < vectors_per_panel; ++part) {
                Lanes& sum = sums[row * vectors_per_panel + part];
                sum = multiply_add(value, load(right + part * Lanes::size), sum);
            }
        }
    }

    const Update update = tile.update;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < sums.size(); ++i) {
        double* target = out + i / vectors_per_panel * stride + i % vectors_per_panel * Lanes::size;
        if (update == Update::assign) {
            sums[i].store_unaligned(target);
        } else {
            (update == Update::add ? load(target) + sums[i] : load(target) - sums[i]).store_unaligned(target);
        }
    }
}

/// Covers rows `first` to `end` of one panel with the tallest tiles that fit.
template <std::size_t Rows>
void multiply_panel(const Tile& tile, std::size_t first, std::size_t end, double* out, std::size_t stride) {
    for (; first + Rows <= end; first += Rows) {
        multiply_tile<Rows>(tile, first, out + first * stride, stride);
    }
    if constexpr (Rows > 1) {
        if (first < end) {
            multiply_panel<Rows - 1>(tile, first, end, out, stride);
        }
    }
}

double dot(const double* a, const double* b, std::size_t size) {
    constexpr std::size_t chains = 4;
    std::array<Lanes, chains> sums;
    sums.fill(Lanes(0.0));
    std::size_t i = 0;
    for (; i + chains * Lanes::size <= size; i += chains * Lanes::size) {
        for (std::size_t chain = 0; chain < chains; ++chain) {
            const std::size_t at = i + chain * Lanes::size;
            sums[chain] = xsimd::fma(load(a + at), load(b + at), sums[chain]);
        }
    }
    for (; i + Lanes::size <= size; i += Lanes::size) {
        sums[0] = xsimd::fma(load(a + i), load(b + i), sums[0]);
    }
    double rest = 0;
    for (; i < size; ++i) {
        rest += a[i] * b[i];
    }
    return sum_of((sums[0] + sums[1]) + (sums[2] + sums[3])) + rest;
}

void add_scaled(double* out, double factor, const double* values, std::size_t size) {
    std::size_t i = 0;
#pragma GCC unroll 4
    for (; i + Lanes::size <= size; i += Lanes::size) {
        xsimd::fma(Lanes(factor), load(values + i), load(out + i)).store_unaligned(out + i);
    }
    for (; i < size; ++i) {
        out[i] += factor * values[i];
    }
}

/// The last `Rows` of the first `end` rows share one pass for their products, and one for the update.
template <std::size_t Rows>
void project_out_rows(double* vector, const Block& basis, std::size_t end, std::size_t depth) {
    for (; end >= Rows; end -= Rows) {
        const double* first = basis.data + (end - Rows) * basis.stride;
        std::array<Lanes, Rows * vectors_per_panel> sums;
        sums.fill(Lanes(0.0));
        for (std::size_t i = 0; i < depth; i += panel_width) {
#pragma GCC unroll 16
            for (std::size_t k = 0; k < sums.size(); ++k) {
                const std::size_t at = i + k / Rows * Lanes::size;
                sums[k] = xsimd::fma(load(vector + at), load(first + k % Rows * basis.stride + at), sums[k]);
            }
        }
        for (std::size_t k = sums.size(); k-- > 0;) {
            k >= Rows ? sums[k - Rows] += sums[k] : sums[k] = Lanes(-sum_of(sums[k]));
        }
        for (std::size_t i = 0; i < basis.cols; i += Lanes::size) {
            Lanes value = load(vector + i);
#pragma GCC unroll 4
            for (std::size_t row = 0; row < Rows; ++row) {
                value = xsimd::fma(sums[row], load(first + row * basis.stride + i), value);
            }
            value.store_unaligned(vector + i);
        }
    }
    if constexpr (Rows > 1) {
        project_out_rows<Rows - 1>(vector, basis, end, depth);
    }
}

void project_out(double* vector, const Block& basis, std::size_t depth) {
    project_out_rows<4>(vector, basis, basis.rows, depth);
}

template <std::size_t Rows, std::size_t Vectors, class Value>
void add_tile_of_dots(const Value* data, const Selection& source, std::size_t first, const Block& vectors,
                      const Block& out) {
    constexpr std::size_t rows_ahead = 6;
    const std::size_t cols = source.cols;
    std::array<const Value*, Rows> rows{};
    for (std::size_t row = 0; row < Rows; ++row) {
        rows[row] = data + source.start(first + row);
        const Value* ahead = data + source.start(std::min(first + row + rows_ahead, source.count - 1));
        for (std::size_t col = 0; col < std::min<std::size_t>(cols, 256); col += 64 / sizeof(Value)) {
            __builtin_prefetch(ahead + col, 0, 2);
        }
    }
    std::array<Lanes, Rows * Vectors> sums;
    sums.fill(Lanes(0.0));
    const std::size_t whole = cols / Lanes::size * Lanes::size;
    for (std::size_t col = 0; col < whole; col += Lanes::size) {
#pragma GCC unroll 12
        for (std::size_t i = 0; i < sums.size(); ++i) {
            const Lanes value = load(rows[i / Vectors] + col) - load(source.centre + col);
            sums[i] = multiply_add(value, load(vectors[i % Vectors] + col), sums[i]);
        }
    }
#pragma GCC unroll 12
    for (std::size_t i = 0; i < sums.size(); ++i) {
        double sum = sum_of(sums[i]);
        const Value* row = rows[i / Vectors];
        for (std::size_t col = whole; col < cols; ++col) {
            sum = multiply_add(row[col] - source.centre[col], vectors[i % Vectors][col], sum);
        }
        out[i % Vectors][first + i / Vectors] += sum;
    }
}

template <std::size_t Vectors>
void add_some_dots(const Selection& source, Block vectors, Block out) {
    constexpr std::size_t together = Vectors == 1 ? 6 : 3;
    const auto add = [&](const auto* data) {
        std::size_t first = 0;
        for (; first + together <= source.count; first += together) {
            add_tile_of_dots<together, Vectors>(data, source, first, vectors, out);
        }
        for (; first < source.count; ++first) {
            add_tile_of_dots<1, Vectors>(data, source, first, vectors, out);
        }
    };
    for (; vectors.rows >= Vectors; out = out.rows_from(Vectors, vectors.rows)) {
        std::visit(add, source.data);
        vectors = vectors.rows_from(Vectors, vectors.rows - Vectors);
    }
    if constexpr (Vectors > 1) {
        add_some_dots<1>(source, vectors, out);
    }
}

void add_dots(const Selection& source, const Block& vectors, const Block& out) {
    add_some_dots<3>(source, vectors, out);
}

/// Compilers turn the inner loop into the instruction that multiplies and adds pairs of 16-bit numbers.
void add_whole_products(const std::int16_t* rows, std::size_t first, const Block& out) {
    constexpr std::size_t height = 3;
    constexpr std::size_t width = 4;
    for (std::size_t col = first; col < out.cols; col += width) {
        for (std::size_t row = first; row < std::min(first + whole_strip, col + width); row += height) {
            const std::int16_t* left = rows + row * whole_depth;
            const std::int16_t* right = rows + col * whole_depth;
            std::array<std::int32_t, height * width> sums{};
            for (std::size_t k = 0; k < whole_depth; ++k) {
#pragma GCC unroll 12
                for (std::size_t i = 0; i < sums.size(); ++i) {
                    sums[i] += left[i / width * whole_depth + k] * right[i % width * whole_depth + k];
                }
            }
            for (std::size_t i = 0; i < std::min(height, out.rows - std::min(row, out.rows)) * width; ++i) {
                out[row + i / width][col + i % width] += sums[i];
            }
        }
    }
}

}  // namespace

void multiply_tiles(const Factor& left, const Factor& right, const Block& out, Update update, Region region) {
    for (std::size_t first = 0; first == 0 || first < left.depth; first += stretch) {
        Tile tile{.left = left,
                  .left_offset = first * left.depth_step,
                  .right = nullptr,
                  .right_next = nullptr,
                  .right_step = right.depth_step,
                  .depth = std::min(stretch, left.depth - first),
                  .update = first > 0 && update == Update::assign ? Update::add : update};
        for (std::size_t col = 0; col < out.cols; col += panel_width) {
            tile.right = right.lane(col) + first * right.depth_step;
            tile.right_next = tile.right + (col + panel_width < out.cols ? right.panel_step : 0);
            const std::size_t rows = region == Region::upper ? std::min(out.rows, col + panel_width) : out.rows;
            multiply_panel<tile_rows>(tile, 0, rows, out.data + col, out.stride);
        }
    }
}

FOLDSPAN_KERNEL_TABLE(ProductKernels, product){.multiply = multiply_tiles,
                                               .dot = dot,
                                               .add_scaled = add_scaled,
                                               .project_out = project_out,
                                               .add_dots = add_dots,
                                               .add_whole_products = add_whole_products};

}  // namespace foldspan::kernels
