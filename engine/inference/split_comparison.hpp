#pragma once

#include "metrics/evidence.hpp"

namespace foldspan {

/// Compares two models on the main metric, over the splits where neither failed. Fills all but `p_adjusted`.
Comparison compare_on_splits(const Subject& subject, const Evidence& a, const Evidence& b);

}  // namespace foldspan
