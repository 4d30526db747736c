#pragma once

#include "models/core/components.hpp"

#include <foldspan/explanation.hpp>

namespace foldspan::models {

/// Adds the components, with scores for the explanation's samples, and R2X. They are those that `finder` gives, with
/// their rotation, or without one principal components. There must be no gaps.
void add_components(const Training& training, const ComponentFinder& finder, Context& context,
                    Explanation& explanation);

}  // namespace foldspan::models
