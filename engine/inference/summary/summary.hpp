#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// Fills in the default metric, interval and test of `study.statistics`. A name that is unknown, or does not suit
/// the plan, the task or the models, throws Error with those that do. Call it before the long work.
void resolve_statistics(StudyInfo& study, std::span<const ModelDescription> models);

/// The main metric's estimate, by the rule that permutation tests compare against.
double point_estimate(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Everything in a Result but `run`. It may use the current TBB arena; the threads never change its numbers.
Result summarise(const StudyInfo& study, std::vector<ModelOutcomes> outcomes);

}  // namespace foldspan::inference
