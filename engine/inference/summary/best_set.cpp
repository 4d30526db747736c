#include "base/lists.hpp"
#include "base/parallel.hpp"
#include "inference/adaptive/unit_losses.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/summary/summary.hpp"
#include "inference/test_set/bootstrap.hpp"

#include <algorithm>
#include <cmath>

// Hsu's comparison with the best: a model is ruled out where the leader beats it by more than the luckiest of all its
// rivals would, if they were all as good as it.

namespace foldspan::inference {
namespace {

/// The share of the resamples in which some rival leads the model by `bar` standard errors.
double chance_of_lead(std::span<const std::vector<double>> deviations, std::size_t model, double bar) {
    const std::vector<double>& own = deviations[model];
    std::vector<char> is_beaten(own.size());
    for (const std::vector<double>& rival : deviations) {
        const double squares =
            sum_over(own.size(), [&](std::size_t i) { return (rival[i] - own[i]) * (rival[i] - own[i]); });
        const double lead = bar * std::sqrt(squares / static_cast<double>(own.size()));
        for (std::size_t i = 0; squares > 0 && i < own.size(); ++i) {
            is_beaten[i] = static_cast<char>(is_beaten[i] != 0 || rival[i] - own[i] >= lead);
        }
    }
    return static_cast<double>(1 + std::ranges::count(is_beaten, 1)) / static_cast<double>(1 + own.size());
}

}  // namespace

bool compares_with_best(const Result& result) {
    constexpr std::size_t most_in_pairs = 10;
    return result.methods_revision >= 2 && result.models.size() > most_in_pairs && result.statistics.control.empty();
}

std::vector<std::vector<double>> resampled_merits(const StudyInfo& study, std::span<const ModelOutcomes> outcomes) {
    const Better better = main_measure(study).better;
    if (has_one_test_set(study) || !std::isnan(metrics::ideal_of(better))) {
        return {};
    }
    const LossResamples resamples(study.observations->unit_count(), study.statistics.seed, study.cpu);
    std::vector<std::vector<double>> merits(outcomes.size());
    for_each_index(outcomes.size(), [&](std::size_t model) {
        if (const UnitLosses losses = losses_to_compare(study, outcomes[model]); !losses.folds.empty()) {
            merits[model] = mapped(resamples.deviations(losses), [&](double sum) { return goodness(sum, better); });
        }
    });
    return std::ranges::any_of(merits, &std::vector<double>::empty) ? decltype(merits)() : merits;
}

void adjust_for_best(Result& result, std::span<const std::vector<double>> merits) {
    const std::string& leader = leading_model(result).name;
    for_each_index(result.comparisons.size(), [&](std::size_t index) {
        Comparison& pair = result.comparisons[index];
        if (std::isnan(pair.p) || (pair.a != leader && pair.b != leader)) {
            return;
        }
        const auto other = std::ranges::find(result.models, pair.a == leader ? pair.b : pair.a, &ModelResult::name);
        // Bonferroni's bound serves beyond the reach of the resamples, and without them.
        double p = std::min(pair.p / 2 * static_cast<double>(result.models.size() - 1), 1.0);
        if (!merits.empty() && pair.p > 1e-12) {
            p = std::min(p, chance_of_lead(merits, static_cast<std::size_t>(other - result.models.begin()),
                                           normal_quantile(1 - pair.p / 2)));
        }
        pair.p_adjusted = std::max(p, pair.p);
    });
}

}  // namespace foldspan::inference
