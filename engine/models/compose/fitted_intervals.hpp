#pragma once

#include "models/compose/interval_recipe.hpp"
#include "models/core/descriptor.hpp"

namespace foldspan::models {

/// Makes and keeps every fit of an interval method. The first one, which gives the prediction, fits `first_parts`,
/// which stand for those of the recipe.
std::unique_ptr<Fitted> fit_intervals(const IntervalRecipe& recipe, std::span<const Model> first_parts,
                                      const IntervalFits& fits, const Training& training, Context& context);

std::unique_ptr<Fitted> load_intervals(const Operator& saved, const Loading& loading);

}  // namespace foldspan::models
