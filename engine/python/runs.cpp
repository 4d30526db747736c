// The long work, which runs without the GIL.

#include "base/file.hpp"
#include "python/bindings.hpp"

#include <fstream>

namespace foldspan::python {
namespace {

Statistics statistics_of(const nb::dict& keywords) {
    Statistics statistics;
    take(keywords, "seed", statistics.seed);
    take(keywords, "level", statistics.level);
    take(keywords, "interval", statistics.interval);
    take(keywords, "compare", statistics.compare);
    take(keywords, "control", statistics.control);
    take(keywords, "metric", statistics.metric);
    take(keywords, "specificity", statistics.specificity);
    take(keywords, "resamples", statistics.resamples);
    take(keywords, "equivalence", statistics.equivalence);
    return statistics;
}

struct Machine {
    std::size_t threads = granted_threads();
    std::size_t memory = granted_memory();
    CpuLevel cpu_level = default_cpu_level();

    explicit Machine(const nb::dict& keywords) {
        std::string level(to_string(cpu_level));
        take(keywords, "threads", threads);
        take(keywords, "memory", memory);
        take(keywords, "cpu_level", level);
        if (threads == 0) {
            throw Error("threads must be 1 or more. Leave it out to use every core.");
        }
        for (const CpuLevel known : {CpuLevel::baseline, CpuLevel::avx2, CpuLevel::avx512}) {
            cpu_level = level == to_string(known) ? known : cpu_level;
        }
        if (level != to_string(cpu_level)) {
            throw Error("cpu_level is 'baseline', 'avx2' or 'avx512'.");
        }
    }
};

IntervalOptions intervals_of(const nb::dict& keywords) {
    IntervalOptions intervals;
    std::string method(to_string(intervals.method));
    take(keywords, "level", intervals.level);
    take(keywords, "method", method);
    take(keywords, "folds", intervals.folds);
    take(keywords, "calibration_share", intervals.calibration_share);
    intervals.method = interval_method(method);
    return intervals;
}

Result run(const Dataset& data, const std::vector<Model>& models, const AnyPlan& plan, const nb::dict& keywords,
           Control& control) {
    const Machine machine(keywords);
    Options options{.statistics = statistics_of(keywords),
                    .threads = machine.threads,
                    .memory = machine.memory,
                    .cpu_level = machine.cpu_level,
                    .stop = control.stop.get_token()};
    std::optional<std::filesystem::path> predictions;
    take(keywords, "metrics", options.metrics);
    take(keywords, "permutations", options.permutations);
    take(keywords, "train_scores", options.train_scores);
    take(keywords, "explain", options.explain);
    take(keywords, "learning_curve", options.learning_curve);
    take(keywords, "checkpoint", options.checkpoint);
    take(keywords, "predictions", predictions);
    options.on_progress = [&](const Progress& progress) {
        control.total = progress.total;
        control.done = progress.done;
    };
    std::ofstream out;
    if (predictions) {
        out.open(*predictions);
        options.on_predictions = predictions_writer(out);
    }
    const nb::gil_scoped_release released;
    Result result = evaluate(data, models, plan.plan, options);
    if (predictions && !out.flush()) {
        throw SystemError("cannot write the predictions. Check that their disk has room.");
    }
    return result;
}

/// With a result, the leader among `models` is fitted.
FittedModel fit_model(const Dataset& data, const std::vector<Model>& models, const Result* result,
                      const nb::dict& keywords, Control& control) {
    const Machine machine(keywords);
    FitOptions options{.intervals = intervals_of(keywords),
                       .threads = machine.threads,
                       .memory = machine.memory,
                       .cpu_level = machine.cpu_level,
                       .stop = control.stop.get_token()};
    take(keywords, "seed", options.seed);
    take(keywords, "metric", options.metric);
    take(keywords, "calibration", options.calibration);
    const nb::gil_scoped_release released;
    return result != nullptr ? fit_leader(data, models, *result, options) : fit(data, models.at(0), options);
}

Result score_files(const std::vector<std::filesystem::path>& paths, const nb::dict& keywords) {
    PredictionFileOptions file{.where = filters_of(keywords), .task = task_of(keywords), .format = format_of(keywords)};
    take(keywords, "truth", file.truth);
    take(keywords, "prediction", file.prediction);
    take(keywords, "group", file.group);
    take(keywords, "ignore", file.ignore);
    take(keywords, "positive", file.positive);
    take(keywords, "name", file.name);
    take(keywords, "unit", file.unit);
    std::vector<std::pair<std::string, std::string>> columns;
    take(keywords, "columns", columns);
    file.columns = {columns.begin(), columns.end()};
    const Machine machine(keywords);
    const ScoreOptions options{
        .statistics = statistics_of(keywords), .threads = machine.threads, .cpu_level = machine.cpu_level};
    const nb::gil_scoped_release released;
    if (paths.size() == 1) {
        return score(read_predictions(paths.front(), file), options);
    }
    std::vector<PredictionTable> tables;
    for (const std::string& name : distinct_names(paths)) {
        tables.push_back(read_predictions(paths[tables.size()], file));
        tables.back().source.name = name;
    }
    PredictionTable all = join_predictions(tables);
    all.source.name = file.name;
    return score(all, options);
}

/// The scores come from the results, or without any from the file.
Result compare_scores(const std::vector<Result>& results, const std::filesystem::path& path, const nb::dict& keywords) {
    const Statistics statistics = statistics_of(keywords);
    ScoreTable table = results.empty() ? read_scores(path) : scores_of(results, statistics.metric);
    if (results.empty() && !statistics.metric.empty()) {
        table.metric = statistics.metric;
        table.better = metric(statistics.metric).better;
    }
    bool lower_is_better = false;
    take(keywords, "lower_is_better", lower_is_better);
    if (lower_is_better && table.better != Better::lower && (!results.empty() || !statistics.metric.empty())) {
        throw Error("lower_is_better contradicts the metric, whose direction is known. Leave it out.");
    }
    table.better = lower_is_better ? Better::lower : table.better;
    table.control = statistics.control;
    return compare(table, statistics.level);
}

}  // namespace

void bind_runs(nb::module_& module) {
    nb::class_<Control>(module, "Control")
        .def(nb::init<>())
        .def("stop", [](Control& control) { control.stop.request_stop(); })
        .def_prop_ro("progress",
                     [](const Control& control) { return std::pair(control.done.load(), control.total.load()); });
    module.def("with_intervals", [](const Model& model, const nb::dict& keywords) {
        return with_prediction_intervals(model, intervals_of(keywords));
    });
    module.def("evaluate", run);
    module.def("fit", fit_model, nb::arg("data"), nb::arg("models"), nb::arg("result").none(), nb::arg("keywords"),
               nb::arg("control"));
    module.def("score", score_files);
    module.def("compare", compare_scores);
}

}  // namespace foldspan::python
