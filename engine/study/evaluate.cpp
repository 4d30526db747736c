#include "base/parallel.hpp"
#include "base/text.hpp"
#include "run/execution.hpp"
#include "run/stages.hpp"

#include <foldspan/batch.hpp>

namespace foldspan {

Result evaluate(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options) {
    const auto run_fixed = [&](const run::Stage& /*stage*/, const Plan& fixed, const Options& own,
                               std::string* scratch) {
        return run::execute(data, models, fixed, own, {.workers = current_threads()}, scratch);
    };
    Result result;
    with_threads(options.threads, [&] { result = run::run_stages(data, plan, options, run_fixed); });
    return result;
}

RunFacts evaluate_shard(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
                        Shard shard) {
    run::check_shard(shard);
    run::refuse_automatic_shard(plan, options);
    refuse_if(options.checkpoint.empty(), "a shard needs a checkpoint folder to leave its results in");
    RunFacts facts;
    with_threads(options.threads, [&] {
        facts = run::execute(data, models, plan, options, {.shard = shard, .workers = current_threads()}).run;
    });
    return facts;
}

}  // namespace foldspan
