#include "run/execution.hpp"

#include "base/parallel.hpp"

#include <foldspan/version.hpp>

namespace foldspan::run {

void check_shard(Shard shard) {
    refuse_if(shard.index >= shard.count || shard.count > most_shards,
              "there is no shard {}/{}: shards count from 0, so I/N needs I below N, and N at most {}", shard.index,
              shard.count, most_shards);
}

RunFacts complete_facts(RunFacts facts, CpuLevel cpu, const Stopwatch& stopwatch) {
    facts.version = version;
    facts.cpu_level = to_string(cpu);
    facts.threads = current_threads();
    facts.seconds = stopwatch.seconds();
    return facts;
}

Result execute(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
               const TrackerOptions& given, std::string* scratch, const Supervisor& supervise) {
    const Stopwatch stopwatch;
    const RunContext context = plan_run(data, models, plan, options);
    const MemoryPlan memory = plan_memory(context, options.memory, !given.shard);
    Checkpoint checkpoint;
    if (!options.checkpoint.empty()) {
        const Shard shard = given.shard.value_or(Shard{});
        checkpoint = Checkpoint::resume(options.checkpoint, context.spec, shard, options.stop);
        review_stored_work(context, checkpoint, shard, static_cast<bool>(options.on_predictions), options.stop);
    } else if (scratch != nullptr) {
        checkpoint = Checkpoint::in_memory(*scratch);
    }
    WorkTracker tracker(
        context.spec, checkpoint,
        {given.shard, given.workers, given.block_seconds, options.on_progress, options.on_predictions, options.stop});
    std::vector<double> shared_seconds(context.models.size());
    const auto compute = [&] {
        try {
            shared_seconds = run_blocks(context, memory, tracker, options.stop);
        } catch (const Stopped&) {
            checkpoint.sync();
            throw;
        }
    };
    supervise ? supervise(context.spec, tracker, compute) : compute();
    // A run with its result in hand need not wait for the disk.
    if (given.shard) {
        checkpoint.sync();
    }
    tracker.gather();
    Result result = given.shard ? Result() : tracker.take_result();
    RunFacts& facts = result.run = complete_facts(tracker.facts(), options.cpu_level, stopwatch);
    std::ranges::transform(facts.model_seconds, shared_seconds, facts.model_seconds.begin(), std::plus());
    if (facts.threads < options.threads) {
        facts.warnings.push_back(
            fmt::format("The system's limits on address space or processes allow {} of the {} threads that were asked "
                        "for. See ulimit -a.",
                        facts.threads, options.threads));
    }
    return result;
}

}  // namespace foldspan::run
