#pragma once

#include "resample/splitter.hpp"
#include "study/score/grouped_predictions.hpp"

namespace foldspan::study {

struct InferredPlan {
    resample::PlanShape shape;
    std::vector<std::string> notices;  ///< What was worked out or assumed.
    std::vector<std::string> warnings;
};

/// The plan that made these splits: `declared` if they fit it, else an Error; without one, the likeliest.
/// Afterwards `grouped.splits` are the plan's, each with its training rows, and folds that no model has are empty.
InferredPlan infer_plan(GroupedPredictions& grouped, std::optional<PlanKind> declared);

}  // namespace foldspan::study
