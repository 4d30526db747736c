#include "models/linear/plain.hpp"

#include "models/core/jobs.hpp"

namespace foldspan::models::linear {

Design::Design(const Algebra& algebra, Features features, const Response& response, Divisor divisor)
    : algebra_(algebra), features_(features), response_(response), roots_(response.root_weights()) {
    const std::vector<double> weights = response.weights();
    Selection training = kernels::select_rows(kernels::centred(features, nullptr), response.rows(), weights.data());
    const bool scaled = divisor != Divisor::none;
    if (scaled) {
        const ColumnMoments moments = column_moments(algebra, training, response.counts());
        factors_ = mapped(features.cols, [&](std::size_t col) {
            return scale_factor(moments.means[col], moments.variances[col], divisor);
        });
    }
    centre_ = column_means(algebra, training, response.total());
    training.centre = centre_.data();
    ColumnSums sums = column_sums(algebra, training);
    means_ = std::move(sums.values);
    squares_ = std::move(sums.squares);
    for (std::size_t col = 0; col < features.cols; ++col) {
        require_finite_squares(squares_[col]);
        const double factor = scaled ? factors_[col] : 1;
        means_[col] *= factor / response.total();
        squares_[col] = std::max(squares_[col] * factor * factor - response.total() * means_[col] * means_[col], 0.0);
    }
}

Selection Design::selection() const {
    Selection training =
        kernels::select_rows(kernels::centred(features_, centre_.data()), response_.rows(), roots_.data());
    training.factors = factors_.empty() ? nullptr : factors_.data();
    return training;
}

void Design::copy(std::size_t first, const Block& out) const {
    algebra_.copy(selection().rows_from(first, out.rows), out);
    for (std::size_t row = 0; row < out.rows; ++row) {
        algebra_.add_scaled(out[row], -roots_[first + row], means_.data(), cols());
    }
}

void Design::copy_transposed(std::size_t first, const Block& out) const {
    algebra_.copy_transposed(selection().rows_from(first, out.cols), out);
    for (std::size_t col = 0; col < cols(); ++col) {
        algebra_.add_scaled(out[col], -means_[col], roots_.data() + first, out.cols);
    }
}

void Design::add_gradients(const Block& slopes, const Block& out) const {
    const Dense centred = response_.root_weighted();
    Dense targets(slopes.rows, rows());
    for (std::size_t row = 0; row < slopes.rows; ++row) {
        std::copy_n(centred[row % centred.rows()], rows(), targets[row]);
        algebra_.add_scaled(targets[row], algebra_.dot(means_.data(), slopes[row], cols()), roots_.data(), rows());
    }
    // The errors then sum to zero, so that the means have no part in their product with X.
    algebra_.add_gradients(selection(), slopes, targets.block(), out);
}

std::pair<Dense, Dense> Design::products() const {
    const Dense targets = response_.root_weighted();
    Dense products(cols(), cols());
    Dense sides(targets.rows(), cols());
    for (std::size_t first = 0; first < rows(); first += kernels::tile_depth) {
        const kernels::Panels tile = algebra_.pack_columns(selection().rows_from(first, kernels::tile_depth));
        const kernels::Factor factor = tile.factor();
        algebra_.multiply(factor, factor, products.block(), kernels::Update::add, kernels::Region::upper);
        algebra_.multiply(targets.block().part(0, first, targets.rows(), factor.depth).by_rows(), factor, sides.block(),
                          kernels::Update::add);
    }
    for (std::size_t col = 0; col < cols(); ++col) {
        algebra_.add_scaled(products[col] + col, -response_.total() * means_[col], means_.data() + col, cols() - col);
    }
    return {std::move(products), std::move(sides)};
}

Coefficients Design::coefficients(const Dense& slopes, Importance importance) const {
    return {algebra_, selection(), means_.data(), slopes.block(), response_.decoder(), std::move(importance)};
}

Coefficients fit_plain(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                       Features features, const Response& response, Divisor divisor) {
    const Design design(algebra, features, response, divisor);
    return recipe.method == Method::pls ? fit_pls(design, settings) : fit_ridge(design, recipe, settings);
}

}  // namespace foldspan::models::linear
