#pragma once

#include "metrics/model_outcomes.hpp"

// Where a plan's own splits cannot vouch for an interval, the run adds the folds that the adaptive rule needs.

namespace foldspan::inference {

inline constexpr std::size_t needed_folds = 5;
inline constexpr std::size_t needed_repeats = 4;

inline constexpr std::string_view lacks_added_folds_note = "too few splits for an interval or a test";

/// Whether the plan has the folds and the repeats to show how much fits vary, and what they lose by lacking a fold.
bool has_enough_folds(const metrics::StudyInfo& study);

/// Whether the samples are so many beside the features that fits hardly vary, and any plan will do.
bool has_many_samples(const metrics::StudyInfo& study);

/// Sets the added folds of a study whose interval is left to its default.
void choose_added_folds(metrics::StudyInfo& study);

/// Consecutive added folds. Each is a pure function of its index and the run's settings. Safe from many threads.
std::vector<resample::DrawnSplit> added_splits(const metrics::StudyInfo& study, const resample::Splitter& splitter,
                                               std::size_t first, std::size_t count);

}  // namespace foldspan::inference
