#include "base/parallel.hpp"
#include "run/execution.hpp"

#include <foldspan/batch.hpp>
#include <foldspan/evaluate.hpp>

namespace foldspan {

Result evaluate(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options) {
    const Stopwatch stopwatch;
    Result result;
    with_threads(options.threads, [&] {
        run::Execution execution(run::plan_run(data, models, plan, options), options, {.workers = current_threads()});
        execution.compute();
        result = execution.result(stopwatch);
    });
    return result;
}

RunFacts evaluate_shard(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
                        Shard shard) {
    const Stopwatch stopwatch;
    run::check_shard(shard);
    if (options.checkpoint.empty()) {
        throw Error("a shard needs a checkpoint folder to leave its results in");
    }
    RunFacts facts;
    with_threads(options.threads, [&] {
        run::Execution execution(run::plan_run(data, models, plan, options), options,
                                 {.shard = shard, .workers = current_threads()});
        execution.compute();
        execution.sync();
        facts = execution.facts(stopwatch);
    });
    return facts;
}

}  // namespace foldspan
