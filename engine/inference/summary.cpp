#include "inference/summary.hpp"

#include "inference/basics.hpp"
#include "inference/cautions.hpp"
#include "inference/model_summary.hpp"
#include "inference/plot_data.hpp"
#include "inference/split_comparison.hpp"
#include "inference/test_set.hpp"
#include "inference/winner.hpp"

#include <algorithm>

namespace foldspan {
namespace {

std::vector<Comparison> compare_all_pairs(const Subject& subject, const std::vector<Evidence>& evidence) {
    if (has_one_test_set(subject)) {
        return compare_all_on_test_set(subject, evidence);
    }
    std::vector<Comparison> comparisons;
    for (std::size_t a = 0; a < evidence.size(); ++a) {
        for (std::size_t b = a + 1; b < evidence.size(); ++b) {
            comparisons.push_back(compare_on_splits(subject, evidence[a], evidence[b]));
        }
    }
    return comparisons;
}

Plots plots_of(const Subject& subject, const Evidence& evidence) {
    std::vector<const HeldOut*> kept;
    for (const HeldOut& held_out : evidence.kept()) {
        kept.push_back(&held_out);
    }
    return plot_data(subject.observations, evidence.model().output, kept);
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

Result summarise(const Subject& subject, std::vector<Evidence> evidence) {
    Result result{.data = subject.data,
                  .plan = subject.plan.summary,
                  .statistics = subject.statistics,
                  .comparisons = compare_all_pairs(subject, evidence),
                  .warnings = subject.warnings};
    adjust_by_holm(result.comparisons);
    append(result.warnings, method_cautions(subject, evidence.size()));
    for (Evidence& model : evidence) {
        ModelResult& summary = result.models.emplace_back(summarise_model(subject, model));
        summary.plots = plots_of(subject, model);
        append(result.warnings, model_cautions(subject, model, summary));
        result.plan.redrawn = std::max(result.plan.redrawn, model.redraws());
        model.drop_records();
    }
    result.winner = corrected_winner(subject, evidence, result.models);
    return result;
}

}  // namespace foldspan
