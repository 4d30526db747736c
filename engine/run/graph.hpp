#pragma once

#include "run/block.hpp"
#include "run/memory.hpp"

namespace foldspan::run {

/// Computes blocks in the current TBB arena until the source has none left to hand out, and returns the CPU seconds
/// that each model's shared work took.
///
/// Throws Stopped on request, or the first error of the source, once the fits under way have ended.
std::vector<double> run_blocks(const RunContext& context, const MemoryPlan& memory, WorkSource& source,
                               const std::stop_token& stop);

}  // namespace foldspan::run
