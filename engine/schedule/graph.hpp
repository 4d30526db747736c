#pragma once

#include "schedule/block.hpp"
#include "schedule/memory.hpp"

namespace foldspan {

/// Computes blocks in the current TBB arena until the backlog has none left to hand out, and returns the seconds that
/// each model's shared work took.
///
/// Throws Stopped on request, or the first error of the backlog, once the fits under way have ended.
std::vector<double> run_blocks(const Workload& workload, const MemoryPlan& memory, Backlog& backlog,
                               const std::stop_token& stop);

}  // namespace foldspan
