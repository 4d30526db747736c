#pragma once

#include "models/linear/fast_path.hpp"

// The steps that ridge and PLS take into their own fast paths: `scale` or `pareto`, `impute` by means with or without
// one of those after it, and `msc`.
namespace foldspan::models::linear {

/// Notes the steps in `problem`, from the shape of the features alone. False if they cannot be folded in.
bool fold_steps(const Preparation& preparation, Problem& problem);

/// For a problem that fold_steps() has passed. Null where the values do not suit it.
std::unique_ptr<Prepared> prepare_folded(const Preparation& preparation, Problem problem);

}  // namespace foldspan::models::linear
