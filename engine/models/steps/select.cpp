#include "base/matrix.hpp"
#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"
#include "models/core/jobs.hpp"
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

/// Keeps some columns.
struct FittedSubset final : FittedStepData {
    std::size_t width;
    std::vector<Index> kept;

    FittedSubset(std::size_t inputs, std::vector<Index> places) : width(inputs), kept(std::move(places)) {}
    [[nodiscard]] std::size_t columns() const override { return kept.size(); }
    [[nodiscard]] Operator save() const override { return {"select", {{"kept", as_array(kept)}}}; }

    void apply(Rows features, MutableRows out) const override {
        for (std::size_t row = 0; row < features.rows; ++row) {
            std::ranges::transform(kept, out[row].begin(), [&](Index col) { return features[row][col]; });
        }
    }

    void explain(FeatureVectors& vectors) const override {
        Matrix coefficients(vectors.coefficients.rows(), width);
        for (std::size_t output = 0; output < coefficients.rows(); ++output) {
            for (std::size_t i = 0; i < kept.size(); ++i) {
                coefficients[output][kept[i]] += vectors.coefficients[output][i];
            }
        }
        vectors.coefficients = std::move(coefficients);
        vectors.kept.resize(kept.size(), 1);
        for (std::vector<double>* values : vectors.unitless()) {
            std::vector<double> spread(values->empty() ? 0 : width);
            for (std::size_t i = 0; i < values->size(); ++i) {
                spread[kept[i]] = (*values)[i];
            }
            *values = std::move(spread);
        }
    }

    [[nodiscard]] std::shared_ptr<const FeatureColumns> columns_after(
        std::shared_ptr<const FeatureColumns> before) const override {
        return before ? std::make_shared<FeatureColumns>(data::subset(*before, kept)) : nullptr;
    }
};

std::unique_ptr<FittedStep> load_select(const Operator& saved, const Loading& loading) {
    saved.require(!saved.array("kept").empty(), "kept");
    return std::make_unique<FittedSubset>(loading.columns, saved.indices("kept", loading.columns));
}

}  // namespace

std::unique_ptr<FittedStep> keep_columns(std::size_t width, std::vector<Index> kept) {
    return std::make_unique<FittedSubset>(width, std::move(kept));
}

Step first_columns(std::size_t count) {
    return make_step({.tree = {"first", {setting("columns", count)}}, .row_wise = true, .gaps = Gaps::kept},
                     [count](const Training& training, Context& /*context*/) {
                         std::vector<Index> kept(std::min(count, training.features.cols));
                         std::iota(kept.begin(), kept.end(), Index{0});
                         return std::make_unique<FittedSubset>(training.features.cols, std::move(kept));
                     });
}

Descriptor describe_select() {
    return {.name = "select",
            .meaning = "the choice of the features with the highest F score",
            .parameters = {count_parameter("k", "")},
            .make_step = [](const Arguments& given) { return select_best(given.count("k")); },
            .load_step = load_select};
}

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
        return std::make_unique<models::FittedSubset>(training.features.cols, models::best_columns(training, count));
    };
    return models::make_step({.tree = {"select", {models::setting("k", k)}}, .effect = models::Effect::reduces_columns},
                             fit);
}

}  // namespace foldspan
