#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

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

}  // namespace foldspan::inference
