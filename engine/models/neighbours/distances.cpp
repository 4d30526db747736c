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

std::vector<double> squared_lengths(const Algebra& algebra, const Block& tile) {
    algebra.throw_if_stopped();
    std::vector<double> lengths(tile.rows);
    for (std::size_t row = 0; row < tile.rows; ++row) {
        lengths[row] = algebra.dot(tile[row], tile[row], tile.cols);
        require_finite_squares(lengths[row]);
    }
    return lengths;
}

}  // namespace

Reference::Reference(const Algebra& algebra, Features features, std::span<const Index> rows)
    : centre_(column_means(algebra, select_rows(kernels::centred(features, nullptr), rows),
                           static_cast<double>(rows.size()))) {
    const Selection centred = select_rows(kernels::centred(features, centre_.data()), rows);
    packed_ = algebra.pack_rows(centred);
    algebra.for_each_tile(centred, tile_rows, [&](std::size_t /*first*/, const Block& tile) {
        append(lengths_, squared_lengths(algebra, tile));
    });
}

void Reference::for_each(const Algebra& algebra, Features features, std::span<const Index> rows,
                         const Visit& visit) const {
    const double longest = std::ranges::max(lengths_);
    const Dense products(std::min(tile_rows, rows.size()), size());
    const Selection queries = select_rows(kernels::centred(features, centre_.data()), rows);
    algebra.for_each_tile(queries, tile_rows, [&](std::size_t first, const Block& tile) {
        const std::vector<double> lengths = squared_lengths(algebra, tile);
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
