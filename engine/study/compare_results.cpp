#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/stats/ranks.hpp"
#include "metrics/catalogue.hpp"
#include "run/execution.hpp"
#include "study/result_scores.hpp"

#include <foldspan/compare.hpp>
#include <foldspan/error.hpp>

#include <algorithm>
#include <set>

namespace foldspan::study {
namespace {

/// Scores in different metrics cannot be set against each other, but each data set's ranks can.
ScoreTable ranks_of(const std::vector<Result>& results) {
    std::vector<Result> turned;
    for (const Result& result : results) {
        Result& copy = turned.emplace_back(Result{.data = result.data, .plan = result.plan});
        for (const ModelResult& model : result.models) {
            MetricResult loss = model.metric(result.statistics.metric);
            loss.estimate = -metrics::goodness(loss.estimate, loss.better);
            loss.name = "rank";
            loss.better = Better::lower;
            copy.models.push_back({.name = model.name, .metrics = {loss}, .failed_splits = model.failed_splits});
        }
    }
    ScoreTable table = complete_scores(turned, "rank");
    for (std::vector<double>& losses : table.scores) {
        std::vector<double> slacks(losses.size());
        std::ranges::transform(losses, slacks.begin(), inference::rounding_slack);
        losses = inference::midranks(losses, slacks);
    }
    table.warnings.emplace_back(
        "The data sets have different main metrics, so the models' ranks on each are compared.");
    return table;
}

ScoreTable table_of(const std::vector<Result>& results) {
    std::set<std::string> metrics;
    for (const Result& result : results) {
        metrics.insert(result.statistics.metric);
    }
    return metrics.size() > 1 ? ranks_of(results) : complete_scores(results);
}

Result unranked(ScoreTable table, double level) {
    table.warnings.push_back(
        "Ranks need at least 2 models that have a score on each of at least 2 data sets, and there are " +
        counted(table.models.size(), "model") + " on " + counted(table.data_sets.size(), "data set") + ".");
    Result result{.statistics = {.level = level, .metric = table.metric},
                  .across = Across{table.data_sets, table.models, table.scores,
                                   std::vector(table.models.size(), undefined), table.better},
                  .warnings = table.warnings};
    result.methods_revision = inference::methods_revision;
    result.run = run::complete_facts({}, default_cpu_level(), Stopwatch());
    return result;
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Result compare_results(std::vector<Result> results) {
    if (results.empty()) {
        throw Error("there is no result to compare: give one for each data set");
    }
    const Statistics& statistics = results.front().statistics;
    ScoreTable table = study::table_of(results);
    if (std::ranges::count(table.models, statistics.control) > 0) {
        table.control = statistics.control;
    }
    Result across = std::min(table.models.size(), table.data_sets.size()) < 2 ? study::unranked(table, statistics.level)
                                                                              : compare(table, statistics.level);
    across.results = std::move(results);
    return across;
}

}  // namespace foldspan
