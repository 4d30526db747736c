#include "inference/plans/variances.hpp"

#include "inference/stats/distributions.hpp"

namespace foldspan::inference {

double Uncertainty::quantile(double level) const { return student_quantile(upper_end(level), freedom); }

Uncertainty corrected_uncertainty(const StudyInfo& study, const ModelOutcomes& outcomes, const Moments& splits) {
    const std::size_t fits = study.plan.summary.splits - outcomes.failed_splits();
    // Predictions from a file may not say how many rows were trained on.
    const std::size_t train_rows = outcomes.train_rows() > 0
                                       ? outcomes.train_rows()
                                       : fits * study.observations->targets.size() - outcomes.test_rows();
    const double overlap = static_cast<double>(outcomes.test_rows()) / static_cast<double>(train_rows);
    return corrected_uncertainty(splits, overlap);
}

Uncertainty corrected_uncertainty(const Moments& splits, double overlap) {
    return {metrics::variance_of(splits) * (1 / splits.count + overlap), splits.count - 1};
}

Uncertainty independent_uncertainty(const Moments& splits) {
    return {metrics::variance_of_mean(splits), splits.count - 1};
}

double unseen_variance(const Uncertainty& uncertainty, double trials, double level) {
    const double quantile = uncertainty.quantile(level);
    const double error = quantile / (trials + quantile * quantile);
    return error * error;
}

void test_by_percentiles(Comparison& comparison, const std::vector<double>& differences, double level, double slack) {
    set_ends(comparison, percentile_interval(differences, level));
    comparison.p = percentile_p(differences, slack);
    if (comparison.p > 1 - level) {
        add_note(comparison.note, "this test misses most real differences; the default one has far more power");
    }
}

void test_by_student(Comparison& comparison, const Uncertainty& uncertainty, double level) {
    const double error = std::sqrt(uncertainty.variance);
    if (std::isnan(error)) {
        add_note(comparison.note, "too few splits have a score for a test");
        return;
    }
    const double difference = comparison.difference;
    comparison.low = difference - uncertainty.quantile(level) * error;
    comparison.high = difference + uncertainty.quantile(level) * error;
    comparison.p = 2 * student_cdf(difference == 0 ? 0 : -std::abs(difference) / error, uncertainty.freedom);
}

bool predict_alike(const ModelOutcomes& a, const ModelOutcomes& b, bool with_outputs) {
    return std::ranges::equal(a.kept(), b.kept(), [&](const HeldOut& one, const HeldOut& other) {
        const bool agree = one.predicted == other.predicted && (!with_outputs || one.outputs == other.outputs);
        return agree || one.rows.empty() || other.rows.empty();
    });
}

}  // namespace foldspan::inference
