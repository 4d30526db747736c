#pragma once

#include "schedule/ledger.hpp"
#include "schedule/memory.hpp"
#include "schedule/stopwatch.hpp"

namespace foldspan {

/// Checks everything that can be checked before the long work, and throws Error for what is wrong.
Workload plan_workload(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options);

/// Throws Error unless the shard exists.
void check_shard(Shard shard);

/// Adds the version, the CPU level, the current arena's threads and the time.
RunFacts complete_facts(RunFacts facts, CpuLevel cpu, const Stopwatch& stopwatch);

/// A run, or one shard of it, from its checkpoint to its result. It works in the current TBB arena.
class Execution {
public:
    /// Borrows `options`. The ledger's callbacks and stop token are taken from there.
    Execution(Workload workload, const Options& options, LedgerOptions ledger_options);

    [[nodiscard]] Ledger& ledger() { return ledger_; }
    /// Computes blocks here until all are handed out.
    void compute();
    /// Waits for the disk, which a run with its result in hand need not do.
    void sync() { checkpoint_.sync(); }
    /// Once the ledger is complete. A shard has only facts.
    [[nodiscard]] RunFacts facts(const Stopwatch& stopwatch);
    [[nodiscard]] Result result(const Stopwatch& stopwatch);

private:
    Workload workload_;
    const Options* options_;
    MemoryPlan memory_;
    Checkpoint checkpoint_;
    Ledger ledger_;
    std::vector<double> shared_seconds_;
};

}  // namespace foldspan
