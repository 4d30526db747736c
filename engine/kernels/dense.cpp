#include "kernels/dense.hpp"

#include "base/parallel.hpp"

#include <cmath>

namespace foldspan::kernels {
namespace {

/// Rows of the left factor that stay in the second-level cache: whole panels, and whole tiles at every level.
constexpr std::size_t strip_rows = 96;
/// Multiply-adds below which a product is not worth sharing between threads.
constexpr std::size_t parallel_work = std::size_t{1} << 25U;

bool are_small_and_whole(std::span<const double> values) {
    // Adding this rounds to a whole number, in a loop that is vectorised.
    constexpr double rounder = 0x1.8p52;
    double wrong = 0;
    for (const double value : values) {
        wrong = value + rounder - rounder != value ? 1 : wrong;
        wrong = std::abs(value) > 255 ? 1 : wrong;
    }
    return wrong == 0;
}

}  // namespace

void mirror_upper(const Block& matrix) {
    for (std::size_t first = 0; first < matrix.rows; first += panel_width) {
        for (std::size_t row = first + 1; row < matrix.rows; ++row) {
            for (std::size_t col = first; col < std::min(first + panel_width, row); ++col) {
                matrix[row][col] = matrix[col][row];
            }
        }
    }
}

void Algebra::for_each(std::size_t count, const std::function<void(std::size_t)>& work) const {
    for_each_index(count, [&](std::size_t index) {
        throw_if_stopped();
        work(index);
    });
}

void Algebra::multiply(const Factor& left, const Factor& right, const Block& out, Update update, Region region) const {
    const ProductKernels& kernels = product_kernels(wide_level_);
    const auto multiply_strip = [&](std::size_t strip) {
        const std::size_t first = strip * strip_rows;
        const std::size_t rows = std::min(strip_rows, out.rows - first);
        const std::size_t col = region == Region::upper ? first : 0;
        kernels.multiply(left.lanes_from(first, rows), right.lanes_from(col, out.cols - col),
                         out.part(first, col, rows, out.cols - col), update, region);
    };
    const std::size_t strips = divided_up(out.rows, strip_rows);
    if (strips > 1 && out.rows * out.cols * left.depth >= parallel_work) {
        for_each(strips, multiply_strip);
        return;
    }
    throw_if_stopped();
    for (std::size_t strip = 0; strip < strips; ++strip) {
        multiply_strip(strip);
    }
}

Panels Algebra::pack_columns(const Selection& source) const {
    Panels panels(source.cols, source.count);
    packing().pack_columns(source, panels.factor());
    return panels;
}

Panels Algebra::pack_rows(const Selection& source) const {
    Panels panels(source.count, source.cols);
    packing().pack_rows(source, panels.factor());
    return panels;
}

void Algebra::add_column_products(const Selection& source, const Block& out, Update update) const {
    const Panels tile(source.cols, std::min(tile_depth, source.count));
    for (std::size_t first = 0; first < source.count; first += tile_depth) {
        const Selection part = source.rows_from(first, tile_depth);
        const Factor factor = tile.factor(part.count);
        packing().pack_columns(part, factor);
        multiply(factor, factor, out, update, Region::upper);
    }
}

bool Algebra::add_whole_products(const Selection& source, const Block& out) const {
    const std::vector<double> origin =
        mapped(source.cols, [&](std::size_t col) { return std::rint(source.centre[col]); });
    Dense rest(1, source.cols);
    std::transform(source.centre, source.centre + source.cols, origin.begin(), rest[0], std::minus<>());
    Selection moved = source;
    moved.centre = origin.data();
    const Dense values(1, source.cols);
    const std::size_t strips = divided_up(source.count, whole_strip);
    AlignedVector<std::int16_t> rows;
    std::vector<double> overlaps(source.count);
    for (std::size_t row = 0; row < source.count; ++row) {
        copy(moved.rows_from(row, 1), values.block());
        if (!are_small_and_whole({values[0], source.cols})) {
            return false;
        }
        rows.resize(strips * whole_strip * whole_depth);
        std::transform(values[0], values[0] + source.cols, &rows[row * whole_depth],
                       [](double value) { return static_cast<std::int16_t>(value); });
        overlaps[row] = dot(values[0], rest[0], source.cols);
    }
    for_each(strips, [&](std::size_t strip) { products_.add_whole_products(rows.data(), strip * whole_strip, out); });
    // The centre lies within a half of the origin, so moving there costs no digits.
    const double squares = dot(rest[0], rest[0], source.cols);
    for (std::size_t row = 0; row < source.count; ++row) {
        std::transform(out[row] + row, out[row] + source.count, &overlaps[row], out[row] + row,
                       [shift = squares - overlaps[row]](double sum, double other) { return sum + (shift - other); });
    }
    return true;
}

void Algebra::add_row_products(const Selection& source, const Block& out) const {
    std::size_t first = 0;
    // Padding a few columns to a whole tile would cost more than doubles do.
    while (source.count >= 256 && source.factors == nullptr && source.weights == nullptr &&
           first + whole_depth / 3 < source.cols && add_whole_products(source.columns_from(first, whole_depth), out)) {
        first += whole_depth;
    }
    const Panels tile(source.count, std::min(tile_depth, source.cols));
    for (; first < source.cols; first += tile_depth) {
        const Selection part = source.columns_from(first, tile_depth);
        const Factor factor = tile.factor(part.cols);
        packing().pack_rows(part, factor);
        multiply(factor, factor, out, Update::add, Region::upper);
    }
}

void Algebra::mix_rows(const Block& mixes, const Selection& source, const Block& out) const {
    for (std::size_t first = 0; first < source.cols; first += tile_depth) {
        const Selection part = source.columns_from(first, tile_depth);
        multiply(mixes.by_rows(), pack_columns(part).factor(), out.part(0, first, out.rows, part.cols));
    }
}

void Algebra::add_gradients(const Selection& source, const Block& vectors, const Block& targets,
                            const Block& out) const {
    constexpr std::size_t tile_rows = 24;
    const Panels packed = pack_rows(vectors);
    const Dense errors(tile_rows, vectors.rows);
    for_each_tile(source, tile_rows, [&](std::size_t first, const Block& tile) {
        const Block own = errors.block().rows_from(0, tile.rows);
        multiply(tile.by_rows(), packed.factor(), own);
        for (std::size_t vector = 0; vector < targets.rows; ++vector) {
            for (std::size_t row = 0; row < tile.rows; ++row) {
                own[row][vector] -= targets[vector][first + row];
            }
        }
        multiply(own.by_columns(), tile.by_columns(), out, Update::add);
    });
}

}  // namespace foldspan::kernels
