#include "study/execution.hpp"

#include "inference/summary.hpp"
#include "schedule/graph.hpp"
#include "schedule/threads.hpp"

#include <foldspan/version.hpp>

#include <fmt/core.h>

namespace foldspan {
namespace {

Checkpoint open_checkpoint(const Request& request, const Options& options, Shard shard) {
    return options.checkpoint.empty() ? Checkpoint()
                                      : Checkpoint::resume(options.checkpoint, request, shard, options.stop);
}

LedgerOptions with_callbacks(LedgerOptions ledger_options, const Options& options) {
    ledger_options.on_progress = options.on_progress;
    ledger_options.on_predictions = options.on_predictions;
    ledger_options.stop = options.stop;
    return ledger_options;
}

}  // namespace

void check_shard(Shard shard) {
    if (shard.index >= shard.count || shard.count > most_shards) {
        throw Error(
            fmt::format("there is no shard {}/{}: shards count from 0, so I/N needs I below N, and N at most {}",
                        shard.index, shard.count, most_shards));
    }
}

RunFacts complete_facts(RunFacts facts, CpuLevel cpu, const Stopwatch& stopwatch) {
    facts.version = version;
    facts.cpu_level = to_string(cpu);
    facts.threads = current_threads();
    facts.seconds = stopwatch.seconds();
    return facts;
}

Execution::Execution(Workload workload, const Options& options, LedgerOptions ledger_options)
    : workload_(std::move(workload)),
      options_(&options),
      memory_(plan_memory(workload_, options.memory, !ledger_options.shard)),
      checkpoint_(open_checkpoint(workload_.request, options, ledger_options.shard.value_or(Shard{}))),
      ledger_(workload_.request, checkpoint_, with_callbacks(std::move(ledger_options), options)) {}

void Execution::compute() {
    try {
        shared_seconds_ = run_blocks(workload_, memory_, ledger_, options_->stop);
    } catch (const Stopped&) {
        sync();
        throw;
    }
}

RunFacts Execution::facts(const Stopwatch& stopwatch) {
    ledger_.gather();
    RunFacts facts = complete_facts(ledger_.facts(), options_->cpu_level, stopwatch);
    for (std::size_t model = 0; model < shared_seconds_.size(); ++model) {
        facts.model_seconds[model] += shared_seconds_[model];
    }
    return facts;
}

Result Execution::result(const Stopwatch& stopwatch) {
    RunFacts run = facts(stopwatch);
    Result result = summarise(workload_.request.subject, ledger_.take_evidence());
    result.run = std::move(run);
    result.run.seconds = stopwatch.seconds();
    return result;
}

}  // namespace foldspan
