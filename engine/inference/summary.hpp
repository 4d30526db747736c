#pragma once

#include "metrics/evidence.hpp"

namespace foldspan {

/// Fills in the default metric, interval and test of `subject.statistics`. A name that is unknown, or does not suit
/// the plan, the task or the models, throws Error with those that do. Call it before the long work.
void resolve_statistics(Subject& subject, std::span<const ModelDescription> models);

/// The main metric's estimate, by the rule that permutation tests compare against.
double point_estimate(const Subject& subject, const Evidence& evidence);

/// Everything in a Result but `run`. It may use the current TBB arena; the threads never change its numbers.
Result summarise(const Subject& subject, std::vector<Evidence> evidence);

}  // namespace foldspan
