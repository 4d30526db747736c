#include "inference/plans/variances.hpp"

#include "inference/stats/distributions.hpp"

#include <algorithm>

namespace foldspan::inference {
namespace {

constexpr double fewest_repeats_to_judge = 5;
constexpr double unjudged_inflation = 2;
constexpr double most_inflation = 3;

/// How much the repeats' disagreement counts. A metric that jumps as labels flip disagrees without being less sure. In
/// a difference, the noise that the models share cancels and their instability does not, so far less will do.
double gain(const Measure& measure, bool of_difference) {
    if (measure.of_labels() || measure.is(MetricId::pi_coverage)) {
        return of_difference ? 0.1 : 0.25;
    }
    return of_difference ? 0.15 : 0.75;
}

}  // namespace

double Uncertainty::quantile(double level) const { return student_quantile(upper_end(level), freedom); }

Uncertainty adaptive_uncertainty(const StudyInfo& study, const Measure& measure, const metrics::ReducedScores& scores,
                                 bool of_difference) {
    const double jackknife = scores.jackknife_variance;
    double inflation = 1;
    if (scores.repeats.count < fewest_repeats_to_judge) {
        inflation = unjudged_inflation;
    } else if (jackknife > 0) {
        const double instability = (scores.folds - 1) * metrics::variance_of(scores.repeats) / jackknife;
        inflation = std::min(most_inflation, 1 + gain(measure, of_difference) * instability);
    }
    return {inflation * jackknife, static_cast<double>(study.observations.unit_count()) - 1, inflation};
}

Uncertainty corrected_uncertainty(const StudyInfo& study, const ModelOutcomes& outcomes,
                                  const kernels::Moments& splits) {
    const std::size_t fits = study.plan.summary.splits - outcomes.failed_splits();
    // Predictions from a file may not say how many rows were trained on.
    const std::size_t train_rows = outcomes.train_rows() > 0
                                       ? outcomes.train_rows()
                                       : fits * study.observations.targets.size() - outcomes.test_rows();
    const double overlap = static_cast<double>(outcomes.test_rows()) / static_cast<double>(train_rows);
    return {metrics::variance_of(splits) * (1 / splits.count + overlap), splits.count - 1};
}

Uncertainty independent_uncertainty(const kernels::Moments& splits) {
    return {metrics::variance_of(splits) / splits.count, splits.count - 1};
}

}  // namespace foldspan::inference
