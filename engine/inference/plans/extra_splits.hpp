#pragma once

#include "inference/adaptive/influence.hpp"
#include "inference/vocabulary.hpp"
#include "metrics/model_outcomes.hpp"

namespace foldspan::inference {

/// The nested cross-validation interval of Bates, Hastie and Tibshirani. Its extra splits run through the repeats, in
/// each through the outer folds, and for each through the other folds.
struct NestedEstimate {
    double centre = undefined;  ///< Corrected for training on fewer rows than there are.
    double standard_error = undefined;
};

/// For a metric that is a mean over rows. Undefined if a fit failed, or folds have one row.
NestedEstimate nested_estimate(const StudyInfo& study, const ModelOutcomes& outcomes, MetricId id,
                               const Influence& influence);

/// Nadeau and Bengio's conservative Z. The units are halved at random ten times, and the holdout is run within each
/// half on test sets of the plan's own size. Its extra splits run through the plan's repeats, in each through the
/// halvings, and for each through the two halves.
/// Gives the variance of the mean of the splits, from how much the halves disagree.
double halved_variance(const ModelOutcomes& outcomes, const Measure& measure);

/// How many fits the statistics need beyond the plan's own: one on all rows for the bootstrap's .632 estimates, the
/// inner folds of `nested-cv`, the halves of `conservative-z`.
std::size_t extra_split_count(const StudyInfo& study);

/// Whether ModelOutcomes wants the predictions of extra splits, and not only their records.
bool keeps_extra_predictions(const StudyInfo& study);

/// Consecutive extra splits. Each is a pure function of its index and the run's settings. Safe from many threads.
std::vector<Split> extra_splits(const StudyInfo& study, const resample::Splitter& splitter, std::size_t first,
                                std::size_t count);

/// Equal for two runs whose extra splits agree index by index.
std::string extra_splits_identity(const StudyInfo& study);

// Where a plan's own splits cannot vouch for an interval, the run adds the folds that the adaptive rule needs.

inline constexpr std::size_t needed_folds = 5;
inline constexpr std::size_t needed_repeats = 4;

inline constexpr std::string_view lacks_added_folds_note = "too few splits for an interval or a test";

/// Whether the plan has the folds and the repeats to show how much fits vary, and what they lose by lacking a fold.
bool has_enough_folds(const StudyInfo& study);

/// Whether the samples are so many beside the features that fits hardly vary, and any plan will do.
bool has_many_samples(const StudyInfo& study);

/// Sets the added folds of a study whose interval is left to its default.
void choose_added_folds(StudyInfo& study);

/// Consecutive added folds. Each is a pure function of its index and the run's settings. Safe from many threads.
std::vector<resample::DrawnSplit> added_splits(const StudyInfo& study, const resample::Splitter& splitter,
                                               std::size_t first, std::size_t count);

}  // namespace foldspan::inference
