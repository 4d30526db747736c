#include "base/indices.hpp"
#include "base/matrix.hpp"
#include "data/columns.hpp"
#include "models/core/built_in_step.hpp"

#include <algorithm>

namespace foldspan::models {
namespace {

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

}  // namespace

std::unique_ptr<FittedStep> keep_columns(std::size_t width, std::vector<Index> kept) {
    return std::make_unique<FittedSubset>(width, std::move(kept));
}

Step first_columns(std::size_t count) {
    return make_step({.tree = {"first", {setting("columns", count)}}, .row_wise = true, .gaps = Gaps::kept},
                     [count](const Training& training, Context& /*context*/) {
                         const std::size_t cols = training.features.cols;
                         return std::make_unique<FittedSubset>(cols, first_indices(std::min(count, cols)));
                     });
}

}  // namespace foldspan::models
