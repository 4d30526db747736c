#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// Compares two models on the main metric, over the splits where neither failed. Fills all but `p_adjusted`.
Comparison compare_on_splits(const StudyInfo& study, const ModelOutcomes& a, const ModelOutcomes& b);

}  // namespace foldspan::inference
