#include "inference/summary/summary.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/test_set/bootstrap.hpp"

namespace foldspan::inference {
namespace {

/// Leaves out what has been said already.
void add_new(std::vector<std::string>& texts, const std::vector<std::string>& more) {
    std::ranges::for_each(more, [&](const std::string& text) { add_once(texts, text); });
}

/// Cautions that differ only in the model that they begin with become one.
std::vector<std::string> each_cause_once(std::span<const ModelResult> models,
                                         std::span<const std::vector<std::string>> cautions) {
    Groups<std::string> subjects_by_cause;
    for (std::size_t model = 0; model < models.size(); ++model) {
        const std::string name = in_quotes(models[model].name);
        for (const std::string& text : cautions[model]) {
            const std::string subject = text.starts_with(name) ? name : "";
            group_of(subjects_by_cause, text.substr(subject.size())).push_back(subject);
        }
    }
    return mapped(subjects_by_cause, [](const auto& group) {
        const auto& [cause, subjects] = group;
        std::vector<std::string> others(subjects.begin() + 1, subjects.end());
        std::erase(others, "");
        const std::string more =
            fmt::format("{} The same goes for {}.", cause.ends_with('.') ? "" : ".", listed(others, 10));
        return subjects.front() + cause + (others.empty() ? "" : more);
    });
}

}  // namespace

std::vector<Comparison> compare_all_pairs(const StudyInfo& study, const std::vector<ModelOutcomes>& outcomes) {
    if (has_one_test_set(study)) {
        return compare_all_on_test_set(study, outcomes);
    }
    std::vector<std::pair<std::size_t, std::size_t>> pairs;
    for (std::size_t a = 0; a < outcomes.size(); ++a) {
        for (std::size_t b = a + 1; b < outcomes.size(); ++b) {
            pairs.emplace_back(a, b);
        }
    }
    std::vector<UnitLosses> losses(pairs.empty() ? 0 : outcomes.size());
    for_each_index(losses.size(), [&](std::size_t i) { losses[i] = losses_to_compare(study, outcomes[i]); });
    std::vector<Comparison> comparisons(pairs.size());
    for_each_index(pairs.size(), [&](std::size_t i) {
        const auto [a, b] = pairs[i];
        comparisons[i] = compare_on_splits(study, {outcomes[a], losses[a]}, {outcomes[b], losses[b]});
    });
    return comparisons;
}

ModelSummary summarise_alone(const StudyInfo& study, const ModelOutcomes& outcomes) {
    ModelResult result = summarise_model(study, outcomes);
    if (study.observations->classes.empty() || metrics::wants_rankings(study.statistics)) {
        result.plots = plot_data(study, outcomes.model().output, outcomes.kept());
    }
    result.by = summarise_subgroups(study, outcomes);
    std::vector<std::string> cautions = model_cautions(study, outcomes, result);
    if (const auto& sums = outcomes.explaining()) {
        result.explanation = explanation_of(study, outcomes, *sums);
        if (sums->whole.empty()) {
            cautions.push_back(fmt::format("{} could not be explained: {}.", in_quotes(result.name), sums->failure));
        }
    }
    if (!outcomes.smaller().empty()) {
        result.learning_curve = learning_curve_of(study, outcomes);
    }
    return {std::move(result), std::move(cautions)};
}

Result summarise(const StudyInfo& study, std::vector<ModelOutcomes> outcomes,
                 std::vector<std::optional<ModelSummary>> summaries) {
    Result result{.data = study.data,
                  .plan = study.plan.summary,
                  .statistics = study.statistics,
                  .comparisons = compare_all_pairs(study, outcomes),
                  .warnings = study.warnings,
                  .methods_revision = methods_revision};
    keep_control_pairs(result.comparisons, study.statistics.control);
    adjust_by_holm(result.comparisons);
    add_new(result.warnings, method_cautions(study, outcomes.size()));
    result.models.resize(outcomes.size());
    const auto merits =
        compares_with_best(result) ? resampled_merits(study, outcomes) : std::vector<std::vector<double>>();
    std::vector<std::vector<std::string>> cautions(outcomes.size());
    summaries.resize(outcomes.size());
    for_each_index(outcomes.size(), [&](std::size_t i) {
        std::optional<ModelSummary>& made = summaries[i];
        ModelSummary summary = made ? std::move(*made) : summarise_alone(study, outcomes[i]);
        result.models[i] = std::move(summary.result);
        cautions[i] = std::move(summary.cautions);
        outcomes[i].drop_records();
    });
    result.plan.redrawn = std::max(result.plan.redrawn, most_of(outcomes, &ModelOutcomes::redraws));
    if (compares_with_best(result)) {
        adjust_for_best(result, merits);
    }
    add_new(result.warnings, each_cause_once(result.models, cautions));
    add_new(result.warnings, heavy_tail_cautions(study, outcomes));
    result.winner = corrected_winner(study, outcomes, result);
    return result;
}

}  // namespace foldspan::inference
