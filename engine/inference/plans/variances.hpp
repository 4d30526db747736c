#pragma once

#include "inference/vocabulary.hpp"
#include "metrics/score_cube.hpp"

namespace foldspan::inference {

/// How far an estimate may lie from the truth, in the terms of Student's t.
struct Uncertainty {
    double variance = undefined;
    double freedom = undefined;
    double inflation = 1;  ///< The factor by which `variance` exceeds that of independent test rows.

    [[nodiscard]] double quantile(double level) const;
};

/// This project's own rule for cross-validation: the jackknife over folds, inflated by how much the repeats disagree,
/// which shows how unstable the learner is. docs/methods.md states it, and docs/calibration.md measures it.
Uncertainty adaptive_uncertainty(const StudyInfo& study, const Measure& measure, const metrics::ReducedScores& scores,
                                 bool of_difference);

/// Nadeau and Bengio's correction for training sets that overlap, for the mean of the splits.
Uncertainty corrected_uncertainty(const StudyInfo& study, const ModelOutcomes& outcomes,
                                  const kernels::Moments& splits);

/// For the mean of the splits, as if they were independent.
Uncertainty independent_uncertainty(const kernels::Moments& splits);

}  // namespace foldspan::inference
