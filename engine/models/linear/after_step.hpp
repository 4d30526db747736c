#pragma once

#include "models/linear/fast_path.hpp"

// The fast path for wide data after one step that only corrects XX': `msc`, or `impute` by means.
namespace foldspan::models::linear {

/// Whether the steps and the shape of the features suit it.
bool suits_path_after_step(const Preparation& preparation);

/// `problem` is that of the models without the step. Null where the values do not suit it.
std::unique_ptr<Prepared> prepare_after_step(const Problem& problem, const Preparation& preparation);

/// Leaving out a fallback.
Footprint footprint_after_step(const Problem& problem);

}  // namespace foldspan::models::linear
