#include "run/execution.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"

#include <foldspan/version.hpp>

namespace foldspan::run {
namespace {

Checkpoint open_checkpoint(const RunContext& context, const Options& options, Shard shard, std::string* scratch) {
    if (options.checkpoint.empty()) {
        return scratch != nullptr ? Checkpoint::in_memory(*scratch) : Checkpoint();
    }
    Checkpoint checkpoint = Checkpoint::resume(options.checkpoint, context.spec, shard, options.stop);
    review_stored_work(context, checkpoint, shard, static_cast<bool>(options.on_predictions), options.stop);
    return checkpoint;
}

}  // namespace

void check_shard(Shard shard) {
    if (shard.index >= shard.count || shard.count > most_shards) {
        throw_error("there is no shard {}/{}: shards count from 0, so I/N needs I below N, and N at most {}",
                    shard.index, shard.count, most_shards);
    }
}

RunFacts complete_facts(RunFacts facts, CpuLevel cpu, const Stopwatch& stopwatch) {
    facts.version = version;
    facts.cpu_level = to_string(cpu);
    facts.threads = current_threads();
    facts.seconds = stopwatch.seconds();
    return facts;
}

Execution::Execution(RunContext context, const Options& options, const TrackerOptions& given, std::string* scratch)
    : context_(std::move(context)),
      options_(&options),
      memory_(plan_memory(context_, options.memory, !given.shard)),
      checkpoint_(open_checkpoint(context_, options, given.shard.value_or(Shard{}), scratch)),
      tracker_(context_.spec, checkpoint_,
               {given.shard, given.workers, given.block_seconds, options.on_progress, options.on_predictions,
                options.stop}) {}

void Execution::compute() {
    try {
        shared_seconds_ = run_blocks(context_, memory_, tracker_, options_->stop);
    } catch (const Stopped&) {
        sync();
        throw;
    }
}

RunFacts Execution::facts(const Stopwatch& stopwatch) {
    tracker_.gather();
    RunFacts facts = complete_facts(tracker_.facts(), options_->cpu_level, stopwatch);
    for (std::size_t model = 0; model < shared_seconds_.size(); ++model) {
        facts.model_seconds[model] += shared_seconds_[model];
    }
    if (facts.threads < options_->threads) {
        facts.warnings.push_back(
            fmt::format("The system's limits on address space or processes allow {} of the {} threads that were asked "
                        "for. See ulimit -a.",
                        facts.threads, options_->threads));
    }
    return facts;
}

Result Execution::result(const Stopwatch& stopwatch) {
    RunFacts run = facts(stopwatch);
    Result result = tracker_.take_result();
    result.run = std::move(run);
    result.run.seconds = stopwatch.seconds();
    return result;
}

}  // namespace foldspan::run
