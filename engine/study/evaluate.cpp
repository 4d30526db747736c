#include "base/parallel.hpp"
#include "run/execution.hpp"
#include "run/stages.hpp"

#include <foldspan/batch.hpp>
#include <foldspan/evaluate.hpp>

namespace foldspan {

Result evaluate(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options) {
    const auto run_fixed = [&](const run::Stage& /*stage*/, const Plan& fixed, const Options& own,
                               std::string* scratch) {
        const Stopwatch stopwatch;
        run::Execution execution(run::plan_run(data, models, fixed, own), own, {.workers = current_threads()}, scratch);
        execution.compute();
        return execution.result(stopwatch);
    };
    Result result;
    with_threads(options.threads, [&] { result = run::run_stages(data, plan, options, run_fixed); });
    return result;
}

RunFacts evaluate_shard(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
                        Shard shard) {
    const Stopwatch stopwatch;
    run::check_shard(shard);
    run::refuse_automatic_shard(plan, options);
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
