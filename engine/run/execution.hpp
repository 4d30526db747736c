#pragma once

#include "base/clocks.hpp"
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

/// A run, or one shard of it, from its checkpoint to its result. It works in the current TBB arena.
class Execution {
public:
    /// Borrows `options`. The tracker's callbacks and stop token are taken from there. `scratch` is as in FixedRun.
    Execution(RunContext context, const Options& options, const TrackerOptions& given, std::string* scratch = nullptr);

    [[nodiscard]] WorkTracker& tracker() { return tracker_; }
    /// Computes blocks here until all are handed out.
    void compute();
    /// Waits for the disk, which a run with its result in hand need not do.
    void sync() { checkpoint_.sync(); }
    /// Once the tracker is complete. A shard has only facts.
    [[nodiscard]] RunFacts facts(const Stopwatch& stopwatch);
    [[nodiscard]] Result result(const Stopwatch& stopwatch);

private:
    RunContext context_;
    const Options* options_;
    MemoryPlan memory_;
    Checkpoint checkpoint_;
    WorkTracker tracker_;
    std::vector<double> shared_seconds_;
};

}  // namespace foldspan::run
