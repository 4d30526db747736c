#include "base/text.hpp"
#include "inference/methods.hpp"
#include "inference/stats/basics.hpp"
#include "inference/summary/summary.hpp"
#include "metrics/catalogue.hpp"
#include "run/execution.hpp"
#include "study/score_table.hpp"

#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace foldspan::study {
namespace {

/// The estimates of all results on one data set.
struct DataSetScores {
    const DataSummary* data;
    std::string name;
    std::map<std::string, double> by_model{};
    std::set<std::string> plans{};
};

/// Imported predictions have no features, so their checksum is never that of a run. They may also lack untested rows.
bool is_same_data(const DataSummary& a, const DataSummary& b) {
    const auto is_scored_part_of = [](const DataSummary& scored, const DataSummary& run) {
        return scored.features == 0 && run.features > 0 && scored.task == run.task && scored.rows <= run.rows;
    };
    return a.name == b.name && (a.checksum == b.checksum || is_scored_part_of(a, b) || is_scored_part_of(b, a));
}

/// What sets the size of the training sets, and with it the scores.
std::string plan_name(const PlanSummary& plan) {
    const bool has_folds = plan.folds > 1 && plan.kind != PlanKind::leave_one_out;
    const std::string_view kind = to_string(plan.kind);
    return has_folds ? fmt::format("{} with {} folds", kind, plan.folds) : std::string(kind);
}

void check_plans(const std::vector<DataSetScores>& rows, data::Remarks& remarks) {
    std::set<std::string> all;
    bool has_warned = false;
    for (const DataSetScores& row : rows) {
        all.insert(row.plans.begin(), row.plans.end());
        if (row.plans.size() > 1) {
            has_warned = true;
            remarks.report(
                data::Check::reruns,
                fmt::format("The models on {} were scored by different plans: {}. A plan that trains on more "
                            "rows gives better scores, so use one plan for all.",
                            in_quotes(row.name), listed({row.plans.begin(), row.plans.end()})));
        }
    }
    if (all.size() > 1 && !has_warned) {
        remarks.warnings.push_back(
            fmt::format("The data sets were scored by different plans: {}. Ranks can change with the plan, "
                        "so prefer one plan for all.",
                        listed({all.begin(), all.end()})));
    }
}

std::string common_metric(const std::vector<Result>& results) {
    for (const Result& result : results) {
        refuse_if(result.statistics.metric != results.front().statistics.metric,
                  "the results' main metrics differ ({} and {}). Choose one with scores_of::metric.",
                  in_quotes(results.front().statistics.metric), in_quotes(result.statistics.metric));
    }
    return results.empty() ? "" : results.front().statistics.metric;
}

/// The row of this data. A new one gets a name that no other has.
DataSetScores& row_for(const DataSummary& data, std::vector<DataSetScores>& rows, data::Remarks& remarks) {
    const auto known =
        std::ranges::find_if(rows, [&](const DataSetScores& row) { return is_same_data(*row.data, data); });
    if (known != rows.end()) {
        return *known;
    }
    const auto taken = [&](const std::string& name) { return contains(rows, name, &DataSetScores::name); };
    std::string name = data.name;
    if (taken(name) && !data.target.empty()) {
        name += " (" + data.target + ")";
    }
    for (std::size_t number = rows.size() + 1; name.empty() || taken(name); ++number) {
        name = fmt::format("{} {}", data.name.empty() ? "data set" : data.name, number);
    }
    const auto twin = std::ranges::find(rows, data.checksum, [](const auto& row) { return row.data->checksum; });
    if (twin != rows.end() && !data.checksum.empty()) {
        remarks.report(
            data::Check::reruns,
            fmt::format("{} and {} hold the same data, but these tests need independent data sets. Leave one out.",
                        in_quotes(twin->name), in_quotes(name)));
    }
    const auto has_same_labels = [&](const DataSetScores& row) {
        return row.data->name == data.name && row.data->target == data.target && row.data->rows == data.rows;
    };
    if (const auto alike = std::ranges::find_if(rows, has_same_labels);
        twin == rows.end() && alike != rows.end() && !data.name.empty()) {
        remarks.warnings.push_back(
            fmt::format("{} and {} have the same name, target and size. If they hold the same samples, keep one: "
                        "these tests need independent data sets.",
                        in_quotes(alike->name), in_quotes(name)));
    }
    return rows.emplace_back(DataSetScores{&data, std::move(name)});
}

/// With `as_loss`, it is the estimate of the result's own main metric, turned so that lower is better.
void add_estimate(const Result& result, const ModelResult& model, bool as_loss, DataSetScores& row, ScoreTable& table) {
    const MetricResult found = placing_errors(
        "on " + in_quotes(row.name), [&] { return model.metric(as_loss ? result.statistics.metric : table.metric); });
    table.better = as_loss ? Better::lower : found.better;
    table.metric = as_loss ? "rank" : found.name;
    const double score = inference::ranked_score(result, model, found.name);
    refuse_if(!row.by_model.emplace(model.name, as_loss ? -metrics::goodness(score, found.better) : score).second,
              "{} has two results on {}. Reruns are not new data sets: give each once.", in_quotes(model.name),
              in_quotes(row.name));
    if (model.failed_splits > 0 && std::isfinite(found.estimate)) {
        table.warnings.push_back(fmt::format("{} failed on {} of {}; its score there is from the rest.",
                                             in_quotes(model.name), counted(model.failed_splits, "split"),
                                             in_quotes(row.name)));
    }
    add_once(table.models, model.name);
}

void drop_incomplete_models(const std::vector<DataSetScores>& rows, ScoreTable& table) {
    for (const std::string& model : std::exchange(table.models, {})) {
        const auto lacks = [&](const DataSetScores& row) {
            return !row.by_model.contains(model) || !std::isfinite(row.by_model.at(model));
        };
        const std::vector<std::string> lacking = mapped(items_where(rows, lacks), &DataSetScores::name);
        if (lacking.empty()) {
            table.models.push_back(model);
        } else {
            table.warnings.push_back(fmt::format("{} is left out: it has no {} on {}.", in_quotes(model),
                                                 printable(table.metric), listed(lacking, 5)));
        }
    }
}

/// As scores_of(), however few models have a score on every data set. The last warnings name the others.
/// Scores in different metrics cannot be set against each other, but each data set's ranks can, `as_ranks`.
ScoreTable complete_scores(const std::vector<Result>& results, const std::string& metric, bool as_ranks,
                           data::Remarks& remarks) {
    for (std::size_t i = 0; i < results.size(); ++i) {
        refuse_if(results[i].models.empty(),
                  "result {} of {} has no models of one target. Give such results of 'run', 'merge' or 'score'.", i + 1,
                  results.size());
    }
    ScoreTable table{.metric = metric.empty() && !as_ranks ? common_metric(results) : metric};
    std::vector<DataSetScores> rows;
    for (const Result& result : results) {
        DataSetScores& row = row_for(result.data, rows, remarks);
        row.plans.insert(plan_name(result.plan));
        for (const ModelResult& model : result.models) {
            add_estimate(result, model, as_ranks, row, table);
        }
    }
    check_plans(rows, remarks);
    remarks.stop_if_unclear();
    table.warnings.insert(table.warnings.begin(), remarks.warnings.begin(), remarks.warnings.end());
    drop_incomplete_models(rows, table);
    for (const DataSetScores& row : rows) {
        table.data_sets.push_back(row.name);
        const auto scores = mapped(table.models, [&](const std::string& model) { return row.by_model.at(model); });
        table.scores.push_back(as_ranks ? inference::midranks(scores, mapped(scores, inference::rounding_slack))
                                        : scores);
    }
    if (as_ranks) {
        table.warnings.emplace_back(
            "The data sets have different main metrics, so the models' ranks on each are compared.");
    }
    return table;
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

ScoreTable checked_scores_of(const std::vector<Result>& results, const std::string& metric, data::Remarks& remarks) {
    ScoreTable table = complete_scores(results, metric, false, remarks);
    const auto is_left_out = [&](const ModelResult& model) { return !contains(table.models, model.name); };
    if (table.models.size() < 2 && std::ranges::any_of(results, [&](const Result& result) {
            return std::ranges::any_of(result.models, is_left_out);
        })) {
        throw Error(table.warnings.back() +
                    " That leaves under 2 models. Give them the same names on every data set, as in 'pls=plsda'.");
    }
    return table;
}

}  // namespace foldspan::study

namespace foldspan {

Result compare_results(std::vector<Result> results) {
    refuse_if(results.empty(), "there is no result to compare: give one for each data set");
    const Statistics& statistics = results.front().statistics;
    const bool has_one_metric =
        std::ranges::all_of(results, [&](const Result& one) { return one.statistics.metric == statistics.metric; });
    data::Remarks as_given(Source{});
    ScoreTable table = study::complete_scores(results, "", !has_one_metric, as_given);
    if (contains(table.models, statistics.control)) {
        table.control = statistics.control;
    }
    Result across = std::min(table.models.size(), table.data_sets.size()) < 2 ? study::unranked(table, statistics.level)
                                                                              : compare(table, statistics.level);
    across.results = std::move(results);
    return across;
}

ScoreTable scores_of(const std::vector<Result>& results, const std::string& metric) {
    data::Remarks as_given(Source{});
    return study::checked_scores_of(results, metric, as_given);
}

}  // namespace foldspan
