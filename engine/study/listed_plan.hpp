#pragma once

#include "resample/splitter.hpp"
#include "study/arrangement.hpp"

namespace foldspan {

struct ListedPlan {
    PlanShape shape;
    std::vector<std::string> notices;  ///< What was worked out or assumed.
    std::vector<std::string> warnings;
};

/// The plan that made these splits: `declared` if they fit it, else an Error; without one, the likeliest.
/// Afterwards `arrangement.splits` are the plan's, each with its training rows, and folds that no model has are empty.
ListedPlan settle_plan(Arrangement& arrangement, std::optional<PlanKind> declared);

}  // namespace foldspan
