#pragma once

#include "inference/adaptive/influence.hpp"

// The nested cross-validation interval of Bates, Hastie and Tibshirani. Its extra splits run through the repeats, in
// each through the outer folds, and for each through the other folds.

namespace foldspan::inference {

std::size_t nested_split_count(const PlanSummary& plan);

/// Each trains without an outer and an inner fold, and tests on the inner one.
std::vector<Split> nested_splits(const resample::Splitter& splitter, std::size_t first, std::size_t count);

struct NestedEstimate {
    double centre = undefined;  ///< Corrected for training on fewer rows than there are.
    double standard_error = undefined;
};

/// For a metric that is a mean over rows. Undefined if a fit failed, or folds have one row.
NestedEstimate nested_estimate(const StudyInfo& study, const ModelOutcomes& outcomes, MetricId id,
                               const Influence& influence);

}  // namespace foldspan::inference
