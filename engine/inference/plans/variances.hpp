#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// How far an estimate may lie from the truth, in the terms of Student's t.
struct Uncertainty {
    double variance = undefined;
    double freedom = undefined;
    double covariance = 0;  ///< The part of `variance` that comes from the units training each other.

    [[nodiscard]] double quantile(double level) const;
};

/// Nadeau and Bengio's correction for training sets that overlap, for the mean of the splits.
Uncertainty corrected_uncertainty(const StudyInfo& study, const ModelOutcomes& outcomes, const Moments& splits);

/// Nadeau and Bengio's correction, where `overlap` is a split's test rows over its training rows.
Uncertainty corrected_uncertainty(const Moments& splits, double overlap);

/// For the mean of the splits, as if they were independent.
Uncertainty independent_uncertainty(const Moments& splits);

/// Classifiers that hardly ever disagreed in so many trials may yet on others. This variance of their difference
/// reaches Wilson's bound for no disagreement at all.
double unseen_variance(const Uncertainty& uncertainty, double trials, double level);

/// Fills the interval and the p of a comparison from its bootstrap replicates; for `slack`, see percentile_p().
void test_by_percentiles(Comparison& comparison, const std::vector<double>& differences, double level,
                         double slack = 0);

/// Fills the interval and the p of a comparison that has its difference. The two always agree.
void test_by_student(Comparison& comparison, const Uncertainty& uncertainty, double level);

/// On the kept splits where neither failed.
bool predict_alike(const ModelOutcomes& a, const ModelOutcomes& b, bool with_outputs);

}  // namespace foldspan::inference
