// The steps that treat each column by itself.

#include "models/core/cell_error.hpp"
#include "models/steps/make_step.hpp"
#include "models/steps/moments.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::models {
namespace {

/// Maps each value by `change(value, row, column)`.
template <class Change>
Mapping cell_by_cell(std::size_t columns, Change change) {
    return {columns, [change = std::move(change)](Rows features, MutableRows out) {
                for (std::size_t row = 0; row < features.rows; ++row) {
                    for (std::size_t col = 0; col < features.cols; ++col) {
                        out[row][col] = change(features[row][col], row, col);
                    }
                }
            }};
}

Mapping fit_scale(const Training& training, Context& /*context*/) {
    ColumnMoments moments = column_moments(training.features, training.counts);
    std::vector<double> factors(training.features.cols);
    std::ranges::transform(moments.means, moments.variances, factors.begin(), scale_factor);
    return cell_by_cell(training.features.cols, [means = std::move(moments.means), factors = std::move(factors)](
                                                    double value, std::size_t /*row*/, std::size_t col) {
        return (value - means[col]) * factors[col];
    });
}

Mapping fit_impute(const Training& training, Context& /*context*/) {
    return cell_by_cell(training.features.cols, [means = column_moments(training.features, training.counts).means](
                                                    double value, std::size_t /*row*/, std::size_t col) {
        return std::isnan(value) ? means[col] : value;
    });
}

[[noreturn]] void throw_not_positive(double value, std::size_t row, std::size_t col, double offset) {
    throw CellError(row, col,
                    fmt::format("is {} where it reaches log(offset={}), which needs value + offset above 0. Give an "
                                "offset that lifts the lowest value above 0, or leave the step out",
                                value, offset));
}

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

Step scale() { return models::make_step({.identity = "scale", .gaps = Gaps::kept}, models::fit_scale); }

Step impute() { return models::make_step({.identity = "impute", .gaps = Gaps::filled}, models::fit_impute); }

Step logarithm(double offset) {
    if (!std::isfinite(offset)) {
        throw Error(fmt::format("log: offset must be a finite number, not {}", offset));
    }
    const auto change = [offset](double value, std::size_t row, std::size_t col) {
        if (value + offset <= 0) {
            models::throw_not_positive(value, row, col, offset);
        }
        return std::log(value + offset);
    };
    return models::make_step({.identity = fmt::format("log(offset={})", offset), .row_wise = true, .gaps = Gaps::kept},
                             [change](const Training& training, Context& /*context*/) {
                                 return models::cell_by_cell(training.features.cols, change);
                             });
}

}  // namespace foldspan
