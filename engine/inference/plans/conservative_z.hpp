#pragma once

#include "inference/vocabulary.hpp"

// Nadeau and Bengio's conservative Z. The units are halved at random ten times, and the holdout is run within each
// half on test sets of the plan's own size. Its extra splits run through the plan's repeats, in each through the
// halvings, and for each through the two halves.

namespace foldspan::inference {

/// Throws Error if half of the units cannot hold a test set and a training set.
std::size_t halved_split_count(const StudyInfo& study);

std::vector<Split> halved_splits(const StudyInfo& study, const resample::Splitter& splitter, std::size_t first,
                                 std::size_t count);

/// The variance of the mean of the splits, from how much the halves disagree.
double halved_variance(const ModelOutcomes& outcomes, const Measure& measure);

}  // namespace foldspan::inference
