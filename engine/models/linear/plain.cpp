#include "models/linear/plain.hpp"

#include "models/core/jobs.hpp"

namespace foldspan::models::linear {

Design::Design(const Algebra& algebra, Features features, const Response& response, Divisor divisor)
    : algebra_(algebra), features_(features), response_(response), roots_(response.root_weights()) {
    const std::vector<double> weights = response.weights();
    Selection training = select_rows(kernels::centred(features, nullptr), response.rows(), weights.data());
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
    Selection training = select_rows(kernels::centred(features_, centre_.data()), response_.rows(), roots_.data());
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
        const Panels tile = algebra_.pack_columns(selection().rows_from(first, kernels::tile_depth));
        const kernels::Factor factor = tile.factor();
        algebra_.multiply(factor, factor, products.block(), Update::add, kernels::Region::upper);
        algebra_.multiply(targets.block().part(0, first, targets.rows(), factor.depth).by_rows(), factor, sides.block(),
                          Update::add);
    }
    for (std::size_t col = 0; col < cols(); ++col) {
        algebra_.add_scaled(products[col] + col, -response_.total() * means_[col], means_.data() + col, cols() - col);
    }
    return {std::move(products), std::move(sides)};
}

Coefficients Design::coefficients(const Dense& slopes, Importance importance) const {
    return {algebra_, selection(), means_.data(), slopes.block(), response_.decoder(), std::move(importance)};
}

Residuals::Residuals(const Design& all, Features features, std::size_t covariates)
    : values(gather(features, first_indices(features.rows), first_indices(features.cols - covariates))) {
    const Dense targets = all.response().root_weighted();
    Dense columns(all.cols() + targets.rows(), all.rows());
    all.copy_transposed(0, columns.block().rows_from(0, all.cols()));
    std::copy_n(targets[0], targets.rows() * targets.block().stride, columns[all.cols()]);
    const Dense given = columns;
    slopes = take_out(all.algebra(), given.block().rows_from(values.cols(), covariates), columns.block());
    Matrix copy;
    for (std::size_t row = 0; row < values.rows(); ++row) {
        const double* own = features.row(row, copy).last(covariates).data();
        for (std::size_t col = 0; col < values.cols(); ++col) {
            values[row][col] -= std::inner_product(own, own + covariates, slopes[col], 0.0);
        }
    }
}

void Residuals::extend(const double* own, double* out) const {
    std::copy_n(own, values.cols(), out);
    for (std::size_t k = 0; k < slopes.cols(); ++k) {
        out[values.cols() + k] -= sum_over(values.cols(), [&](std::size_t col) { return own[col] * slopes[col][k]; });
    }
}

Coefficients fit_plain(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                       Features features, const Response& response, Divisor divisor) {
    const auto fit = [&](const Design& design) {
        return recipe.method == Method::pls ? fit_pls(design, settings) : fit_ridge(design, recipe, settings);
    };
    const Design all(algebra, features, response, divisor);
    if (recipe.covariates == 0) {
        return fit(all);
    }
    const Residuals rest(all, features, recipe.covariates);
    const Coefficients own = fit({algebra, rest.values.view(), response});
    Dense slopes(own.slopes().rows(), all.cols());
    for (std::size_t row = 0; row < slopes.rows(); ++row) {
        std::copy_n(rest.slopes[all.cols() + row % response.width()], recipe.covariates,
                    slopes[row] + rest.values.cols());
        rest.extend(own.slopes()[row], slopes[row]);
    }
    auto [vip, ratios] = own.importance();
    vip.resize(vip.empty() ? 0 : all.cols());
    ratios.resize(vip.size());
    return all.coefficients(slopes, {vip, ratios});
}

}  // namespace foldspan::models::linear
