#include "models/neighbours/distances.hpp"

#include "models/core/jobs.hpp"
#include "models/products/row_products.hpp"

namespace foldspan::models::neighbours {
namespace {

constexpr std::size_t tile_rows = 48;

/// Turns a row's `products` with rows of these squared `lengths` into distances, and returns a bound on their rounding.
double to_distances(std::span<double> products, double own, std::span<const double> lengths, double longest,
                    std::size_t cols) {
    std::ranges::transform(products, lengths, products.begin(),
                           [own](double product, double other) { return std::max(own + other - 2 * product, 0.0); });
    return rounding_of(own + longest, cols);
}

/// Hands over the centred rows a tile at a time, with the place of the first and their squared lengths.
void for_each_tile(const Algebra& algebra, const Selection& rows, const auto& visit) {
    const Dense tile(std::min(tile_rows, rows.count), rows.cols);
    for (std::size_t first = 0; first < rows.count; first += tile_rows) {
        algebra.throw_if_stopped();
        const Selection part = rows.rows_from(first, tile_rows);
        const Block block = tile.block().rows_from(0, part.count);
        algebra.copy(part, block);
        std::vector<double> lengths(part.count);
        for (std::size_t row = 0; row < part.count; ++row) {
            lengths[row] = algebra.dot(block[row], block[row], block.cols);
            require_finite_squares(lengths[row]);
        }
        visit(first, block, lengths);
    }
}

}  // namespace

Reference::Reference(const Algebra& algebra, Features features, std::span<const Index> rows)
    : centre_(column_means(algebra, select_rows(kernels::centred(features, nullptr), rows),
                           static_cast<double>(rows.size()))) {
    const Selection centred = select_rows(kernels::centred(features, centre_.data()), rows);
    packed_ = algebra.pack_rows(centred);
    for_each_tile(algebra, centred, [&](std::size_t /*first*/, const Block& /*tile*/, const auto& lengths) {
        append(lengths_, lengths);
    });
}

void Reference::for_each(const Algebra& algebra, Features features, std::span<const Index> rows,
                         const Visit& visit) const {
    const double longest = std::ranges::max(lengths_);
    const Dense products(std::min(tile_rows, rows.size()), size());
    const Selection queries = select_rows(kernels::centred(features, centre_.data()), rows);
    for_each_tile(algebra, queries, [&](std::size_t first, const Block& tile, const auto& lengths) {
        algebra.multiply(tile.by_rows(), packed_.factor(), products.block().rows_from(0, tile.rows));
        for (std::size_t row = 0; row < tile.rows; ++row) {
            const std::span<double> distances(products.block()[row], size());
            visit(first + row, distances, to_distances(distances, lengths[row], lengths_, longest, features.cols));
        }
    });
}

std::vector<double> for_each_among(const Algebra& algebra, Features features, const Reference::Visit& visit) {
    if (suits_gram(features)) {
        return for_each_among(RowProducts(algebra, features).shared(), features.cols, visit);
    }
    const std::vector<Index> all = first_indices(features.rows);
    const Reference reference(algebra, features, all);
    reference.for_each(algebra, features, all, visit);
    return reference.lengths();
}

std::vector<double> for_each_among(const Block& gram, std::size_t cols, const Reference::Visit& visit) {
    std::vector<double> lengths(gram.rows);
    for (std::size_t row = 0; row < gram.rows; ++row) {
        lengths[row] = gram[row][row];
        require_finite_squares(lengths[row]);
    }
    const double longest = std::ranges::max(lengths);
    std::vector<double> distances(gram.rows);
    for (std::size_t row = 0; row < gram.rows; ++row) {
        std::copy_n(gram[row], gram.rows, distances.begin());
        visit(row, distances, to_distances(distances, lengths[row], lengths, longest, cols));
    }
    return lengths;
}

}  // namespace foldspan::models::neighbours
