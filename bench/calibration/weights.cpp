// How often intervals hold the truth with weights, within subgroups and for risk models, and how often a confounder
// makes a feature pass for a marker.
// Usage: bench_weight_calibration [DATA SETS]

#include "base/lists.hpp"
#include "base/matrix.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "metrics/scorer.hpp"
#include "resample/random.hpp"

#include <foldspan/foldspan.hpp>

#include <cmath>
#include <cstdio>

namespace foldspan::bench {
namespace {

constexpr std::size_t columns = 8;
constexpr std::size_t fresh_rows = 30'000;

enum class Weights { none, random, informative };
constexpr std::array weight_names{"none", "random", "informative"};

struct Cell {
    Task task = Task::regression;
    std::size_t rows = 0;
    Weights weights = Weights::none;
    Plan plan = KFold{};  ///< A test set is drawn anew each time, as large as the data.
    std::size_t sites = 0;
    std::string spec{};
};

Dataset dataset_of(const std::shared_ptr<Matrix>& features, const std::vector<double>& targets, Task task) {
    const MatrixView matrix = view(features->data(), features->rows(), features->cols());
    const std::vector<int> labels = mapped(targets, [](double target) { return target > 0 ? 1 : 0; });
    return task == Task::regression ? Dataset::regression(matrix, targets, features)
                                    : Dataset::classification(matrix, labels, features).with_positive_class("1");
}

/// The subgroup "few" has 31% of the rows, and is the same as the others but for the last feature, which is noise.
/// Informative weights rise with the second feature, as the noise does. Each site shifts its targets.
/// Fresh rows have a site each.
Dataset draw(const Cell& cell, std::size_t rows, std::size_t sites, Random random) {
    const auto features = std::make_shared<Matrix>(rows, columns);
    const std::vector<double> shifts = mapped(std::max<std::size_t>(sites, 1), [&](std::size_t /*site*/) {
        return sites > 0 ? 0.4 * resample::normal(random) : 0;
    });
    std::vector<double> targets;
    std::vector<double> weights;
    for (std::size_t row = 0; row < rows; ++row) {
        const std::span<double> x = (*features)[row];
        std::ranges::generate(x, [&] { return resample::normal(random); });
        const double uniform = random.uniform() * (1 - 2e-12) + 1e-12;
        const double noise = cell.task == Task::regression ? std::exp(0.25 * x[1]) * resample::normal(random)
                                                           : std::log(uniform / (1 - uniform));
        targets.push_back(x[0] + 0.7 * x[1] - 0.5 * x[2] - 0.6 + shifts[row % shifts.size()] + noise);
        weights.push_back(cell.weights == Weights::none
                              ? 1
                              : std::exp(0.7 * (cell.weights == Weights::random ? resample::normal(random) : x[1])));
    }
    const Dataset data = dataset_of(features, targets, cell.task)
                             .weighted_by(weights)
                             .scored_by("part", mapped(rows, [&](std::size_t row) {
                                            return std::string((*features)[row].back() > 0.5 ? "few" : "many");
                                        }));
    return sites == 0 || sites == rows
               ? data
               : data.with_sites("site", mapped(rows, [&](std::size_t row) { return std::to_string(row % sites); }));
}

/// The scores of a fit on some fresh rows.
std::vector<double> true_scores(const Fitted& fitted, const Model& model, const Dataset& fresh,
                                std::span<const Index> rows, const std::vector<std::string>& names) {
    const Labels labels = fresh.observations().labels();
    const Output output = model.output(fresh.task());
    Matrix outputs(rows.size(), output_width(output, labels.classes));
    fitted.predict(gather(fresh.features(), rows).view(), outputs.mutable_view());
    const std::vector<double> truth = gather(labels.targets, rows);
    const std::vector<double> weights = gather(labels.weights, rows);
    const std::vector<double> predicted = metrics::predicted_from(outputs.view(), output);
    const Scored scored{truth, predicted, outputs.view(), output, labels.classes, labels.positive, rows, weights};
    return mapped(names, [&](const std::string& name) { return metric(name).score(scored); });
}

/// The percentage of the trials in which each thing happened.
std::vector<double> rates(std::size_t trials, const std::function<std::vector<bool>(std::size_t)>& trial) {
    std::vector<std::vector<bool>> all(trials);
    for_each_index(trials, [&](std::size_t index) { all[index] = trial(index); });
    return mapped(all.front().size(), [&](std::size_t place) {
        return sum_over(all, [&](const std::vector<bool>& own) { return own[place] ? 100.0 : 0.0; }) /
               static_cast<double>(trials);
    });
}

std::string percentages(std::span<const double> values) {
    return joined(mapped(values, [](double value) { return fmt::format("{:.1f}", value); }), " | ");
}

std::vector<std::string> metrics_for(Task task) {
    return to_list(task == Task::regression
                       ? "rmse,mae,r2"
                       : "accuracy,auc,brier,calibration_slope,calibration_intercept,observed_expected");
}

void study_coverage(const Cell& cell, std::size_t data_sets, std::size_t number) {
    const Model model = parse_model(!cell.spec.empty()              ? cell.spec
                                    : cell.task == Task::regression ? "ridge(alpha=1)"
                                                                    : "logistic(c=1)");
    const std::vector<std::string> names = metrics_for(cell.task);
    const Dataset fresh = draw(cell, fresh_rows, cell.sites > 0 ? fresh_rows : 0, Random(number, "fresh rows"));
    const std::vector<Index> few =
        indices_where(fresh_rows, [&](Index row) { return fresh.observations().by.of_rows[row] == 0; });
    PlanKind kind{};
    const std::vector<double> found = rates(data_sets, [&](std::size_t index) {
        const Dataset data = draw(cell, cell.rows, cell.sites, Random(number, "data set", index));
        const Plan plan = std::holds_alternative<TestSet>(cell.plan)
                              ? TestSet{draw(cell, cell.rows, 0, Random(number, "test set", index))}
                              : cell.plan;
        const Result result = evaluate(data, {model}, plan, {.statistics = {.seed = index}, .threads = 1});
        const std::vector<Index> once(cell.rows, 1);
        Context context{.random = Random(index, "whole")};
        const auto fitted = model.learner().fit({data.observations().labels(), data.features(), once}, context);
        const SubgroupResult& part = result.models[0].by.at(cell.sites);
        std::vector<bool> hits;
        for (const bool is_whole : {true, false}) {
            const ModelResult scores{.metrics = is_whole ? result.models[0].metrics : part.metrics};
            const std::vector<double> truths =
                true_scores(*fitted, model, fresh, is_whole ? first_indices(fresh_rows) : few, names);
            for (std::size_t i = 0; i < names.size(); ++i) {
                hits.push_back(scores.metric(names[i]).low <= truths[i] && truths[i] <= scores.metric(names[i]).high);
            }
        }
        hits.push_back(part.p < 0.05);
        if (index == 0) {
            kind = result.plan.kind;
        }
        return hits;
    });
    const auto pair = [&](std::size_t i) { return fmt::format("{:.1f} / {:.1f}", found[i], found[names.size() + i]); };
    fmt::print("| `{}` | {} | {} | {} | {} | {:.1f} |\n", model.name(), cell.rows,
               weight_names.at(static_cast<std::size_t>(cell.weights)),
               cell.sites > 0 ? fmt::format("{} sites", cell.sites) : std::string(to_string(kind)),
               joined(mapped(names.size(), pair), " | "), found.back());
    static_cast<void>(std::fflush(stdout));
}

struct Confounded {
    Task task = Task::regression;
    std::size_t units = 0;
    std::size_t copies = 1;
    bool is_skewed = false;
    bool has_weights = false;
};

/// 60 features and the target all follow two covariates, one of them 0 or 1, and nothing else.
Dataset draw(const Confounded& cell, Random random) {
    const auto features = std::make_shared<Matrix>(cell.units * cell.copies, 62);
    std::vector<double> targets;
    std::vector<double> weights;
    std::vector<int> groups;
    for (std::size_t unit = 0; unit < cell.units; ++unit) {
        const double age = resample::normal(random);
        const double sex = random.uniform() < 0.4 ? 1 : 0;
        const auto noise = [&] {
            return cell.is_skewed ? std::exp(0.7 * resample::normal(random)) : resample::normal(random);
        };
        const double target = age + sex - (cell.is_skewed ? 1.6 : 0.4) + noise();
        const double weight = cell.has_weights ? std::exp(0.7 * resample::normal(random)) : 1;
        const double common = noise();
        for (std::size_t copy = 0; copy < cell.copies; ++copy) {
            const std::span<double> x = (*features)[targets.size()];
            for (std::size_t col = 0; col < 60; ++col) {
                x[col] = (col % 2 == 0 ? age : sex) + (col % 3 == 0 ? common : 0) + noise();
            }
            x[60] = age;
            x[61] = sex;
            targets.push_back(target);
            weights.push_back(weight);
            groups.push_back(static_cast<int>(unit));
        }
    }
    const Dataset data = dataset_of(features, targets, cell.task).weighted_by(weights);
    return cell.copies > 1 ? data.grouped_by(groups) : data;
}

void study_markers(const Confounded& cell, std::size_t data_sets, std::size_t number) {
    const std::vector<double> found = rates(data_sets, [&](std::size_t index) {
        const Dataset data = draw(cell, Random(number, "data set", index));
        const auto finds_any = [&](const Dataset& rows) {
            const Options options{
                .statistics = {.seed = index, .interval = "none", .resamples = 499}, .threads = 1, .explain = true};
            const Explanation explanation =
                evaluate(rows, {ridge({50})}, KFold{2, 1}, options).models[0].explanation.value_or(Explanation());
            return std::ranges::any_of(std::span(explanation.association.p_adjusted).first(60),
                                       [](double p) { return p < 0.05; });
        };
        return std::vector{finds_any(data), finds_any(data.with_columns({.covariates = 2}))};
    });
    fmt::print("| {} | {} x {} | {} | {} | {} |\n", cell.task == Task::regression ? "values" : "classes", cell.units,
               cell.copies, cell.is_skewed ? "skewed" : "normal", cell.has_weights ? "random" : "none",
               percentages(found));
    static_cast<void>(std::fflush(stdout));
}

void study(std::size_t data_sets) {
    using enum Task;
    using enum Weights;
    std::size_t number = 0;
    const auto heading = [](const std::vector<std::string>& titles) {
        fmt::print("\n| {} |\n|{}\n", joined(titles, " | "),
                   joined(std::vector<std::string>(titles.size(), "---|"), ""));
    };
    for (const Task task : {regression, classification}) {
        heading(to_list("model,rows,weights,plan," + joined(metrics_for(task), ",") + ",subgroups differ"));
        const std::size_t rows = task == regression ? 120 : 200;
        for (const Cell& cell : std::vector<Cell>{
                 {task, rows, none},
                 {task, rows, random},
                 {task, rows, informative},
                 {task, 600, none},
                 {task, 600, informative},
                 {task, rows, random, Bootstrap{100}},
                 {task, rows, random, TestSet{draw({task}, 20, 0, Random(0))}},
                 {task, 300, none, HoldOutBy{}, 6},
                 {task, rows, random, KFold{5, 4}, 0, task == regression ? "forest(trees=30)" : "logistic"}}) {
            study_coverage(cell, data_sets, number++);
        }
    }
    heading(to_list("target,units x rows,noise,weights,without covariates,with them"));
    for (const Confounded& cell : std::vector<Confounded>{{regression, 40},
                                                          {regression, 150},
                                                          {regression, 60, 1, true},
                                                          {regression, 40, 3},
                                                          {regression, 80, 1, false, true},
                                                          {classification, 60},
                                                          {classification, 150, 1, true},
                                                          {classification, 80, 1, false, true}}) {
        study_markers(cell, data_sets, number++);
    }
}

}  // namespace
}  // namespace foldspan::bench

int main(int count, char** arguments) {
    using namespace foldspan;
    bench::study(count > 1 ? static_cast<std::size_t>(std::max(to_number(arguments[1]).value_or(1), 1.0)) : 1000);
}
