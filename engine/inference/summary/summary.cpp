#include "inference/summary/summary.hpp"

#include "inference/plans/split_comparison.hpp"
#include "inference/stats/basics.hpp"
#include "inference/test_set/intervals.hpp"

#include <algorithm>

namespace foldspan::inference {
namespace {

std::vector<Comparison> compare_all_pairs(const StudyInfo& study, const std::vector<ModelOutcomes>& outcomes) {
    if (has_one_test_set(study)) {
        return compare_all_on_test_set(study, outcomes);
    }
    std::vector<Comparison> comparisons;
    for (std::size_t a = 0; a < outcomes.size(); ++a) {
        for (std::size_t b = a + 1; b < outcomes.size(); ++b) {
            comparisons.push_back(compare_on_splits(study, outcomes[a], outcomes[b]));
        }
    }
    return comparisons;
}

Plots plots_of(const StudyInfo& study, const ModelOutcomes& outcomes) {
    std::vector<const metrics::HeldOut*> kept;
    for (const metrics::HeldOut& held_out : outcomes.kept()) {
        kept.push_back(&held_out);
    }
    return plot_data(study.observations, outcomes.model().output, kept);
}

/// Leaves out what has been said already.
void append(std::vector<std::string>& texts, const std::vector<std::string>& more) {
    for (const std::string& text : more) {
        if (std::ranges::find(texts, text) == texts.end()) {
            texts.push_back(text);
        }
    }
}

}  // namespace

Result summarise(const StudyInfo& study, std::vector<ModelOutcomes> outcomes) {
    Result result{.data = study.data,
                  .plan = study.plan.summary,
                  .statistics = study.statistics,
                  .comparisons = compare_all_pairs(study, outcomes),
                  .warnings = study.warnings};
    adjust_by_holm(result.comparisons);
    append(result.warnings, method_cautions(study, outcomes.size()));
    for (ModelOutcomes& model : outcomes) {
        ModelResult& summary = result.models.emplace_back(summarise_model(study, model));
        summary.plots = plots_of(study, model);
        append(result.warnings, model_cautions(study, model, summary));
        result.plan.redrawn = std::max(result.plan.redrawn, model.redraws());
        model.drop_records();
    }
    result.winner = corrected_winner(study, outcomes, result.models);
    return result;
}

}  // namespace foldspan::inference
