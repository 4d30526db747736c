#include "base/matrix.hpp"
#include "models/core/jobs.hpp"
#include "models/steps/make_step.hpp"
#include "models/steps/moments.hpp"

#include <fmt/core.h>

#include <numeric>

namespace foldspan::models {
namespace {

/// For each column, the sum of squares that the target explains, up to a factor that all columns share.
std::vector<double> explained_squares(const Training& training, const std::vector<double>& means) {
    const std::size_t cols = training.features.cols;
    const bool by_class = training.classes > 0;
    const double mean_target =
        column_moments({training.targets.data(), training.features.rows, 1}, training.counts).means.front();
    // One row of sums for each class, or one of products with the centred target.
    Matrix sums(std::max<std::size_t>(training.classes, 1), cols);
    std::vector<double> sizes(sums.rows());
    for (std::size_t row = 0; row < training.features.rows; ++row) {
        const auto count = static_cast<double>(training.counts[row]);
        const std::size_t group = by_class ? static_cast<std::size_t>(training.targets[row]) : 0;
        const double weight = by_class ? count : count * (training.targets[row] - mean_target);
        const double* values = training.features[row].data();
        double* sum = sums[group].data();
        sizes[group] += count;
        for (std::size_t col = 0; col < cols; ++col) {
            sum[col] += weight * (values[col] - means[col]);
        }
    }
    std::vector<double> explained(cols);
    for (std::size_t group = 0; group < sums.rows(); ++group) {
        for (std::size_t col = 0; col < cols; ++col) {
            explained[col] += sums[group][col] * sums[group][col] / std::max(sizes[group], 1.0);
        }
    }
    return explained;
}

/// The F score rises with the explained share of a column's variance, which also ranks perfect columns soundly.
std::vector<Index> best_columns(const Training& training, std::size_t count) {
    const ColumnMoments moments = column_moments(training.features, training.counts);
    std::vector<double> shares = explained_squares(training, moments.means);
    for (std::size_t col = 0; col < shares.size(); ++col) {
        const double share = shares[col] / moments.variances[col];
        shares[col] = is_constant(moments.means[col], moments.variances[col]) || std::isnan(share) ? -1 : share;
    }
    std::vector<Index> columns(shares.size());
    std::iota(columns.begin(), columns.end(), Index{0});
    // Of equal columns the later one stays, as in scikit-learn.
    std::ranges::nth_element(columns, columns.begin() + static_cast<std::ptrdiff_t>(count), std::ranges::greater(),
                             [&](Index col) { return std::pair(shares[col], col); });
    columns.resize(count);
    std::ranges::sort(columns);
    return columns;
}

}  // namespace
}  // namespace foldspan::models

namespace foldspan {

Step select_best(std::size_t k) {
    if (k == 0) {
        throw Error("select needs k of 1 or more");
    }
    const auto fit = [k](const Training& training, Context& context) {
        const std::size_t count = std::min(k, training.features.cols);
        if (count < k) {
            models::warn(context.notes,
                         fmt::format("select(k={}) gets only {} features, and keeps them all", k, count));
        }
        return models::Mapping{
            count, [columns = models::best_columns(training, count)](Rows features, MutableRows out) {
                for (std::size_t row = 0; row < features.rows; ++row) {
                    std::ranges::transform(columns, out[row].begin(), [&](Index col) { return features[row][col]; });
                }
            }};
    };
    return models::make_step({.identity = fmt::format("select(k={})", k)}, fit);
}

}  // namespace foldspan
