#include "base/text.hpp"
#include "data/observations.hpp"
#include "inference/adaptive/rule.hpp"
#include "inference/summary/summary.hpp"

#include <cmath>

namespace foldspan::inference {
namespace {

using metrics::ExplanationSums;

double freedom_of(const StudyInfo& study, const ExplanationSums& sums) {
    const std::vector<double> rows = data::weight_by_unit(*study.observations);
    return unit_freedom(std::span(rows).first(sums.plan.units));
}

void add_jackknife(const StudyInfo& study, const ExplanationSums& sums, Explanation& explanation) {
    const double freedom = combined_freedom(freedom_of(study, sums), sums.freedom);
    const double quantile = Uncertainty{1, freedom}.quantile(study.statistics.level);
    std::size_t signed_parts = explanation.coefficients.size();
    std::size_t next = 0;
    for (Explanation::Estimates* part : metrics::estimates_in(explanation)) {
        const double floor = signed_parts > 0 ? -HUGE_VAL : 0;
        signed_parts -= signed_parts > 0 ? 1 : 0;
        for (const double estimate : part->estimate) {
            const double half = quantile * std::sqrt(std::max(sums.variances[next++], 0.0) / sums.repeats);
            part->low.push_back(std::max(estimate - half, floor));
            part->high.push_back(estimate + half);
        }
    }
}

/// A unit takes part in its own rises and in those that it lends a band to, so the variance between units counts both.
/// The covariance within folds is measured on its own.
Uncertainty uncertainty_of(const StudyInfo& study, const ExplanationSums& sums, const Matrix& rises, double estimate,
                           double rows) {
    const std::size_t repeats = sums.plan.repeats();
    const std::size_t units = sums.plan.units;
    const auto influence = [&](std::size_t row, std::size_t unit) {
        return (rises[row][unit] - estimate * sums.counts[row][unit]) * static_cast<double>(repeats * units) / rows;
    };
    UnitLosses own(repeats, units);
    own.folds = sums.folds;
    UnitLosses both = own;
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
        for (std::size_t unit = 0; unit < units; ++unit) {
            if (sums.counts[repeat][unit] > 0) {
                own.values[repeat][unit] = influence(repeat, unit);
                both.values[repeat][unit] =
                    influence(repeat, unit) + influence(repeats, unit) / static_cast<double>(repeats);
            }
        }
    }
    Spread spread{.losses = measure_variance(both, study.cpu),
                  .folds = static_cast<double>(sums.refits) / static_cast<double>(repeats),
                  .freedom = freedom_of(study, sums)};
    spread.losses.covariance = measure_variance(own, study.cpu).covariance;
    return score_uncertainty(spread);
}

void add_reliance(const StudyInfo& study, const ExplanationSums& sums, Explanation& explanation) {
    const auto total = [&](const Matrix& values) { return sum_over(values[sums.plan.repeats()], std::identity()); };
    const double rows = total(sums.counts);
    if (rows == 0) {
        explanation.reliance.clear();
    }
    for (std::size_t index = 0; index < explanation.reliance.size(); ++index) {
        Explanation::Band& band = explanation.reliance[index];
        band.estimate = total(sums.rises[index]) / rows;
        if (sums.plan.shape.partitions) {
            const Uncertainty uncertainty = uncertainty_of(study, sums, sums.rises[index], band.estimate, rows);
            const double half = uncertainty.quantile(study.statistics.level) * std::sqrt(uncertainty.variance);
            set_ends(band, {band.estimate - half, band.estimate + half});
        }
    }
}

void add_notes(const ExplanationSums& sums, std::vector<std::string>& notes) {
    if (sums.failed > 0) {
        notes.push_back(fmt::format("{} of {} failed, and are left out: {}.", sums.failed,
                                    counted(sums.refits, "refit"), sums.failure));
    }
    if (sums.refits == 0) {
        notes.emplace_back("There are too few rows or groups for refits, and so for intervals.");
    } else if (!sums.plan.shape.partitions) {
        notes.emplace_back("There are no intervals, since they need folds that hold out each row once.");
    } else if (!sums.plan.follows_plan) {
        notes.push_back(fmt::format("The refits use {} of {}-fold cross-validation, in place of the plan's own splits.",
                                    counted(sums.plan.repeats(), "repeat"), sums.plan.shape.summary.folds));
    }
}

}  // namespace

Explanation explanation_of(const StudyInfo& study, const ModelOutcomes& outcomes, const ExplanationSums& sums) {
    if (sums.whole.empty()) {
        return {.notes = {fmt::format("The model could not be explained: {}.", sums.failure)}};
    }
    Explanation explanation = sums.whole.front();
    if (sums.plan.shape.partitions && sums.repeats > 0) {
        add_jackknife(study, sums, explanation);
    }
    if (const auto fitted = static_cast<double>(sums.refits - sums.failed); fitted > 0) {
        std::ranges::transform(std::span(sums.totals).last(explanation.kept.size()), explanation.kept.begin(),
                               [&](double total) { return total / fitted; });
    }
    add_reliance(study, sums, explanation);
    add_notes(sums, explanation.notes);
    add_outliers(study, outcomes, explanation);
    for (Index& row : explanation.samples.rows) {
        if (!study.ids.empty() || !study.observations->groups.empty()) {
            explanation.samples.names.push_back(name_of_row(study, row));
        }
        row = study.observations->row_numbers[row];
    }
    return explanation;
}

}  // namespace foldspan::inference
