#pragma once

#include "run/memory.hpp"
#include "run/task_kind.hpp"
#include "run/work_tracker.hpp"

namespace foldspan::run {

/// Computes blocks in the current TBB arena until the source has none left to hand out, and returns the CPU seconds
/// that each model's shared work took.
///
/// Throws Stopped on request, or the first error of the source, once the fits under way have ended.
std::vector<double> run_blocks(const RunContext& context, const MemoryPlan& memory, WorkSource& source,
                               const std::stop_token& stop);

/// Throws Error unless the shard exists.
void check_shard(Shard shard);

/// Adds the version, the CPU level, the current arena's threads and the time.
RunFacts complete_facts(RunFacts facts, CpuLevel cpu, const Stopwatch& stopwatch);

/// Shares a run's work with other ranks, and returns once the tracker is complete. `compute` does this rank's part.
using Supervisor = std::function<void(const RunSpec& spec, WorkTracker& tracker, const std::function<void()>& compute)>;

/// A run of fixed length from its checks to its result, in the current TBB arena. A shard's result has only its facts.
/// The tracker's callbacks and stop token are taken from `options`. `scratch` is as in FixedRun.
Result execute(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
               const TrackerOptions& given, std::string* scratch = nullptr, const Supervisor& supervise = {});

}  // namespace foldspan::run
