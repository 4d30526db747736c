#include "base/text.hpp"
#include "metrics/catalogue.hpp"
#include "models/compose/adjusted.hpp"
#include "models/core/jobs.hpp"
#include "models/core/spec_tree.hpp"

#include <array>
#include <cmath>

namespace foldspan::models {
namespace {

Adjustment cut_at(double threshold, std::size_t positive) {
    const auto apply = [=](MutableRows scores) {
        for (std::size_t row = 0; row < scores.rows; ++row) {
            // A tie would go to the first class.
            const double distance = scores[row][positive] - threshold;
            scores[row][positive] = distance == 0 ? std::numeric_limits<double>::min() : distance;
            scores[row][1 - positive] = -scores[row][positive];
        }
    };
    const auto explain = [=](FeatureVectors& vectors) {
        const double cut = vectors.has_link ? std::log(threshold / (1 - threshold)) : threshold;
        vectors.intercepts[1 - positive] = -(vectors.intercepts[positive] -= cut);
        std::ranges::transform(vectors.coefficients[positive], vectors.coefficients[1 - positive].begin(),
                               std::negate());
        if (!std::isfinite(cut)) {
            vectors.coefficients = {};
        }
    };
    return {apply, {"threshold", {{"threshold", {threshold}}, {"positive", {static_cast<double>(positive)}}}}, explain};
}

/// Rising thresholds between neighbouring scores. Each class gives equally many, so that a rare one is not passed over.
std::vector<double> thresholds_to_try(const Scored& inner) {
    constexpr std::size_t for_each_class = 100;
    std::vector<double> all;
    std::array<std::vector<double>, 2> by_class;
    for (std::size_t row = 0; row < inner.outputs.rows; ++row) {
        refuse_if(!std::isfinite(all.emplace_back(inner.outputs[row][inner.positive])),
                  "a score in an inner fold is not a finite number");
        by_class.at(static_cast<std::size_t>(inner.truth[row])).push_back(all.back());
    }
    std::ranges::sort(all);
    std::vector<double> thresholds;
    for (std::vector<double>& scores : by_class) {
        std::ranges::sort(scores);
        for (const Index place : spread_indices(scores.size(), for_each_class)) {
            const auto at = std::ranges::lower_bound(all, scores[place]);
            thresholds.push_back(at == all.begin() ? *at : std::midpoint(*(at - 1), *at));
        }
    }
    sort_distinct(thresholds);
    return thresholds;
}

/// The middle one of the thresholds that score best. Nothing if all score alike.
std::optional<double> best_for(const Metric& aim, Scored inner, std::span<const double> thresholds) {
    std::vector<double> predicted(inner.truth.size());
    inner.predicted = predicted;
    std::vector<double> best;
    double most = -HUGE_VAL;
    for (const double threshold : thresholds) {
        for (std::size_t row = 0; row < predicted.size(); ++row) {
            predicted[row] = static_cast<double>(inner.outputs[row][inner.positive] >= threshold ? inner.positive
                                                                                                 : 1 - inner.positive);
        }
        const double merit = metrics::goodness(aim.score(inner), aim.better);
        if (merit > most) {
            best.clear();
            most = merit;
        }
        if (merit == most) {
            best.push_back(threshold);
        }
    }
    return best.empty() || best.size() == thresholds.size() ? std::nullopt : std::optional(best[best.size() / 2]);
}

double tuned_threshold(const Scored& inner, Context& context) {
    const std::vector<double> thresholds = thresholds_to_try(inner);
    const Metric aim = context.metric != nullptr ? *context.metric : metric("accuracy");
    std::optional<double> best = best_for(aim, inner, thresholds);
    if (!best) {
        warn(context.notes,
             fmt::format("the threshold was tuned for balanced_accuracy, because {} does not depend on it", aim.name));
        best = best_for(metric("balanced_accuracy"), inner, thresholds);
    }
    const double threshold = best.value_or(thresholds[thresholds.size() / 2]);
    context.notes.choices.push_back({"threshold", fmt::format("{:.2g}", threshold)});
    return threshold;
}

std::unique_ptr<Fitted> load_threshold(const Operator& saved, const Loading& loading) {
    saved.require(loading.outputs == 2, "number of classes");
    return load_adjusted(saved, loading, cut_at(saved.number("threshold"), saved.index("positive", 2)));
}

}  // namespace

Model with_threshold(const Model& model, std::optional<double> fixed, std::size_t folds) {
    const auto fit = [fixed](const Scored& inner, Context& context) {
        return cut_at(fixed ? *fixed : tuned_threshold(inner, context), inner.positive);
    };
    const SpecTree node{"threshold", {fixed ? setting("at", *fixed) : setting("folds", folds)}};
    return adjusted(model, {node, Output::scores, "threshold", fixed ? 0 : folds, InnerStream::threshold, fit, true});
}

Descriptor describe_threshold() { return {.name = "threshold", .load_model = load_threshold}; }

}  // namespace foldspan::models
