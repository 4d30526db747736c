#include "metrics/explanation_sums.hpp"

#include "base/archive.hpp"
#include "kernels/arrays.hpp"
#include "metrics/model_outcomes.hpp"

namespace foldspan::metrics {
namespace {

using kernels::adapt;

/// More would hardly steady the intervals, and with many rows a few are enough.
constexpr std::size_t most_repeats = 10;
constexpr std::size_t enough_predictions = 20'000;
constexpr std::size_t usual_folds = 10;

}  // namespace

RefitPlan::RefitPlan(const StudyInfo& study)
    : units(std::size_t{1} + std::ranges::max(std::span(study.observations->units).first(study.data.rows))) {
    const PlanSummary& summary = study.plan.summary;
    const std::size_t wanted = std::clamp<std::size_t>(enough_predictions / study.data.rows, 1, most_repeats);
    // A band is shuffled within a fold, which therefore needs two units.
    follows_plan = study.plan.partitions ? 2 * summary.splits <= summary.repeats * units
                                         : study.plan.has_blocks() || summary.kind == PlanKind::custom;
    if (follows_plan) {
        const std::span starts = study.plan.repeat_starts;
        const std::span first = starts.first(std::min(wanted + 1, starts.size()));
        shape = {summary, {first.begin(), first.end()}, study.plan.partitions};
        return;
    }
    shape = {{.folds = std::min(usual_folds, units / 2)}, {0}, true};
    while (shape.summary.folds > 1 && repeats() < wanted) {
        shape.repeat_starts.push_back(size() + shape.summary.folds);
    }
}

std::vector<Explanation::Estimates*> estimates_in(Explanation& explanation) {
    std::vector<Explanation::Estimates*> parts =
        mapped(explanation.coefficients, [](Explanation::Estimates& output) { return &output; });
    for (Explanation::Estimates* part :
         {&explanation.vip, &explanation.selectivity_ratio, &explanation.impurity_gain}) {
        if (!part->estimate.empty()) {
            parts.push_back(part);
        }
    }
    return parts;
}

std::vector<double> weights_in(Explanation& explanation) {
    std::vector<double> weights;
    for (const Explanation::Estimates* part : estimates_in(explanation)) {
        append(weights, part->estimate);
    }
    append(weights, explanation.kept);
    return weights;
}

ExplanationSums::ExplanationSums(const StudyInfo& study, SplitOutcome first)
    : plan(study), failure(std::move(first.failure)), whole(std::move(first.explanation)) {
    if (whole.empty()) {
        return;
    }
    centre_ = weights_in(whole.front());
    totals.resize(centre_.size());
    variances.resize(centre_.size());
    deviations_ = Matrix(2, centre_.size());
    counts = Matrix(plan.repeats() + 1, plan.units);
    rises.assign(whole.front().reliance.size(), counts);
    folds.resize(plan.repeats() * plan.units);
}

void ExplanationSums::add(const StudyInfo& study, const SplitOutcome& outcome) {
    const std::size_t split = refits++;
    if (whole.empty()) {
        return;
    }
    if (outcome.failure.empty()) {
        add_weights(outcome.refit.weights);
        add_rises(study, outcome.refit, split);
    } else if (failed++ == 0) {
        failure = outcome.failure;
    }
    if (plan.shape.repeat_starts[plan.shape.repeat_of(split) + 1] == refits) {
        end_repeat(static_cast<double>(plan.shape.fold_of(split) + 1));
    }
}

void ExplanationSums::add_weights(std::span<const double> weights) {
    if (weights.size() != centre_.size()) {
        throw Malformed();
    }
    auto total = adapt(std::span(totals));
    auto sums = adapt(deviations_[0]);
    auto squares = adapt(deviations_[1]);
    const auto values = adapt(weights);
    const auto centre = adapt(std::span(centre_));
    xt::noalias(total) += values;
    xt::noalias(sums) += values - centre;
    xt::noalias(squares) += (values - centre) * (values - centre);
    ++folds_done_;
}

void ExplanationSums::end_repeat(double planned_folds) {
    if (folds_done_ > 1) {
        // (k - 1) / k of the sum of squares, which is scaled up where refits are missing.
        const double factor = (planned_folds - 1) / planned_folds * (planned_folds - 1) / (folds_done_ - 1);
        const auto sums = adapt(deviations_[0]);
        auto variance = adapt(std::span(variances));
        xt::noalias(variance) += factor * (adapt(deviations_[1]) - sums * sums / folds_done_);
        ++repeats;
        freedom += folds_done_ - 1;
    }
    deviations_ = Matrix(2, centre_.size());
    folds_done_ = 0;
}

void ExplanationSums::add_rises(const StudyInfo& study, const Refit& refit, std::size_t split) {
    if (refit.rises.size() != refit.rows.size() * rises.size()) {
        throw Malformed();
    }
    const std::size_t repeat = plan.shape.repeat_of(split);
    const auto fold = static_cast<Index>(plan.shape.fold_of(split));
    for (std::size_t i = 0; i < refit.rows.size(); ++i) {
        const Index unit = study.observations->units[refit.rows[i]];
        const Index donor = study.observations->units[refit.donors[i]];
        const double weight = study.observations->labels().weight(refit.rows[i]);
        folds[repeat * plan.units + unit] = fold;
        for (const auto& [row, col] : {std::pair(repeat, unit), std::pair(plan.repeats(), donor)}) {
            counts[row][col] += weight;
            for (std::size_t band = 0; band < rises.size(); ++band) {
                rises[band][row][col] += weight * refit.rises[i * rises.size() + band];
            }
        }
    }
}

}  // namespace foldspan::metrics
