#include "request/resolve.hpp"

#include "base/text.hpp"
#include "metrics/catalogue.hpp"
#include "request/options.hpp"
#include "resample/splitter.hpp"
#include "run/stages.hpp"
#include "study/fitted/state.hpp"
#include "study/score_table.hpp"

#include <set>

namespace foldspan::request {
namespace {

bool saves(const Request& request) { return request.has("save") || request.has("coefficients"); }

/// The plan's option, if one is given. Throws Error if several are.
std::string named_plan(Request request, bool holds_test = false, bool holds_splits = false, bool holds_sites = false) {
    const bool has_test = request.has("test") || holds_test;
    std::vector<std::string> named;
    for (const Option& option : options_of(request)) {
        const bool is_given = request.has(option.name) || (option.name == "test" && has_test) ||
                              (option.name == "splits" && holds_splits) ||
                              (option.name == "hold-out-by" && holds_sites);
        if (option.is(names_plan) && is_given && (option.name != "bootstrap" || !has_test)) {
            named.push_back(option.name);
        }
    }
    if (named.size() > 1) {
        std::ranges::transform(named, named.begin(), mention);
        throw Error(listed(named) + " are different plans. Choose one.");
    }
    return named.empty() ? "" : named.front();
}

void check_plan(const Request& request, const std::string& plan, bool has_times) {
    refuse_if(request.has("repeats") && !plan.empty() && plan != "folds" && plan != "holdout",
              "Request::repeats goes with Request::folds or Request::holdout, not with {}. Leave it out.",
              mention(plan));
    for (const std::string_view option : {"gap", "time-gap", "window", "time"}) {
        refuse_if((option == "time" ? has_times && plan != "splits" : request.has(option)) && plan != "forward",
                  "{} goes with Request::forward; other plans ignore the order of time. Add that, or leave it out.",
                  mention(option));
    }
    refuse_if(request.has("time-gap") && !has_times,
              "Request::time_gap needs Request::time. For a gap in rows, use Request::gap.");
    refuse_if(request.has("window") && request.forward.window == 0,
              "Request::window must be 1 or more. Leave it out to train on all earlier rows.");
}

Dataset companion(const Request& request, const Data& data, const Request::Path& path) {
    refuse_if(!data.file,
              "{} is a file, but the data did not come from one. Read both from files, or give both as tables.",
              in_quotes(path.string()));
    return data.file->read_matching(path, request.test_labels);
}

IntervalOptions intervals_of(const Request& request, bool has_calibration) {
    IntervalOptions intervals = request.intervals;
    if (request.command == run) {
        intervals.level =
            request.has("prediction-interval") ? request.prediction_level : request.options.statistics.level;
        return intervals;
    }
    const bool has_share = request.has("calibration-share");
    if (!request.has("method") && (has_calibration || has_share)) {
        intervals.method = IntervalMethod::split;
    }
    if (request.has("folds") && intervals.method == IntervalMethod::by_size) {
        intervals.method = IntervalMethod::cv_plus;
    }
    refuse_if(request.has("folds") && intervals.method != IntervalMethod::cv_plus,
              "Request::folds is for the method cv+ alone. Leave it out.");
    refuse_if(
        has_share &&
            (has_calibration || (intervals.method != IntervalMethod::split && intervals.method != IntervalMethod::cqr)),
        "Request::calibration_share is for the methods split and cqr, without Request::calibration. Leave it out.");
    return intervals;
}

std::vector<ColumnSet> scan_of(const Request& request, const Data& data) {
    if (request.has("scan-file")) {
        return read_column_sets(request.scan_file, data.rows);
    }
    if (!request.has("scan")) {
        return data.scan;
    }
    const std::vector<std::size_t> numbers =
        mapped(to_list(request.scan, ':'), [](const std::string& text) { return to_count(text).value_or(0); });
    refuse_if(numbers.size() > 2 || contains(numbers, 0U),
              "Request::scan takes a number of columns, and may add a step, as in 20 or 20:5; not {}.",
              in_quotes(request.scan));
    return windows(data.rows, numbers.front(), numbers.back());
}

Result compare_as_asked(const Request& request, ScoreTable table, bool knows_direction) {
    refuse_if(request.lower_is_better && knows_direction && table.better != Better::lower,
              "Request::lower_is_better contradicts the metric {}, whose direction is known. Leave it out.",
              in_quotes(table.metric));
    table.better = request.lower_is_better ? Better::lower : table.better;
    table.control = request.options.statistics.control;
    return foldspan::compare(table, request.options.statistics.level);
}

}  // namespace

void check(const Request& request) {
    refuse_if(request.has("threads") && request.options.threads == 0,
              "Request::threads must be 1 or more. Leave it out to use every core that the job was given.");
    data::checks_named(request.reading.format.accept);
    models::check_guard_level(request.guard_level);
    if (request.command == fit || request.command == predict) {
        intervals_of(request, request.has("calibration"));
    }
    if (request.command != run) {
        return;
    }
    refuse_if(request.has("shard") && !request.has("checkpoint"),
              "Request::shard needs Request::checkpoint, the folder where it leaves its results for 'foldspan merge'.");
    refuse_if(
        request.has("shard") && saves(request),
        "Request::save cannot go with Request::shard, since one shard cannot tell which model is best. Once all "
        "shards are done, run the same command without Request::shard: it reuses their work, and saves the model.");
    refuse_if(request.has("scan") && request.has("scan-file"),
              "Request::scan and Request::scan_file both say which columns to take. Give one of them.");
    refuse_if(request.has("guard-level") && !request.has("save"),
              "Request::guard_level is for a saved model, so it needs Request::save.");
    refuse_if(request.has("method") && !request.has("prediction-interval") && !saves(request),
              "Request::method chooses how prediction intervals are made, so it needs Request::prediction_interval or "
              "Request::save. For the intervals of scores, use Request::interval.");
}

Data read_data(const Request& request) {
    ReadOptions reading = request.reading;
    reading.memory = run_options(request).memory;
    reading.format.largest_copy =
        std::min(reading.format.largest_copy, reading.memory > 0 ? reading.memory / 4 : SIZE_MAX);
    const bool is_for_fit = request.command == fit || request.command == predict;
    // The reader would add the drift to any stop of its own.
    if (request.command != read && (is_for_fit || !named_plan(request).empty())) {
        reading.format.accept.emplace_back("drift");
    }
    const DataFile file(request.file, reading);
    const Dataset rows = is_for_fit ? study::checked_for_fit(file.data()) : file.data();
    return {.rows = rows, .file = file, .inputs = inputs_of(request)};
}

Dataset accepting(const Request& request, const Dataset& rows) {
    const Dataset accepted = data::accepting(rows, request.reading.format.accept);
    return request.reading.group == "none" ? data::accepting(accepted, data::of_related_rows()) : accepted;
}

std::vector<std::string> checks_of_data() {
    std::vector<std::string> names;
    for (const data::CheckInfo& check : data::all_checks()) {
        names.insert(names.end(), check.is_of_models ? 0 : 1, std::string(check.name));
    }
    return names;
}

void check(const Evaluation& run) {
    const Dataset all = data::checked_for(run.data, run.plan);
    data::Remarks remarks(all.source());
    resample::Splitter(all.observations(), foldspan::run::usual_stage(run.plan, run.options).of(run.plan),
                       run.options.statistics.seed)
        .report(remarks);
    remarks.stop_if_unclear();
}

Options run_options(const Request& request) {
    check(request);
    Options options = request.options;
    options.threads = options.threads > 0 ? options.threads : granted_threads();
    options.memory = options.memory > 0 ? options.memory : granted_memory();
    if (request.has("predictions")) {
        // Its presence alone makes a shard store every prediction.
        options.on_predictions = [](const SplitPredictions& /*split*/) {};
    }
    return options;
}

Registry registry_of(const Request& request) {
    Registry registry;
    registry.set_tuning(request.tuning);
    for (const Request::Path& plugin : request.plugins) {
        registry.load_plugin(plugin);
    }
    return registry;
}

Plan plan_of(const Request& request, const Data& data) {
    const std::string plan = named_plan(request, data.test.has_value(), data.splits.has_value(),
                                        !data.rows.observations().sites.names.empty());
    check_plan(request, plan, !data.rows.observations().times.empty());
    if (plan == "test") {
        return TestSet{data.test ? *data.test : companion(request, data, request.test), request.bootstrap.replicates};
    }
    if (plan == "splits") {
        return data.splits ? *data.splits : read_splits(request.splits_file, data.rows);
    }
    if (plan.empty() && request.options.statistics.interval == "conservative-z") {
        return Holdout{0.1, request.has("repeats") ? request.kfold.repeats : 15};  // Nadeau and Bengio's design.
    }
    const std::map<std::string, Plan> others{{"bootstrap", request.bootstrap},
                                             {"leave-one-out", LeaveOneOut{}},
                                             {"holdout", Holdout{request.holdout.test_share, request.kfold.repeats}},
                                             {"hold-out-by", HoldOutBy{}},
                                             {"forward", request.forward}};
    return others.contains(plan) ? others.at(plan) : request.kfold;
}

Evaluation evaluation_of(const Request& request, const Data& data, std::vector<Model> models) {
    if (models.empty()) {
        const Registry registry = registry_of(request);
        const std::vector<std::string> families{data.rows.task() == Task::classification ? "plsda" : "pls", "ridge",
                                                "forest", "baseline"};
        models = mapped(request.models.empty() ? families : request.models,
                        [&](const std::string& spec) { return registry.parse(spec); });
    }
    Options options = run_options(request);
    for (Model& model : models) {
        // Any model may lead, so each has to suit the method and be savable.
        if (request.has("prediction-interval") || saves(request)) {
            const Model with_intervals = with_prediction_intervals(model, intervals_of(request, false));
            model = request.has("prediction-interval") ? with_intervals : model;
        }
        if (request.has("save")) {
            check_savable(model);
        }
        if (saves(request)) {
            study::check_memory(study::fit_footprint(data.rows, model), options.memory);
        }
    }

    options.scan = scan_of(request, data);
    // Whoever names the folds has chosen to shuffle.
    return {request.has("folds") ? data::accepting(data.rows, {"drift"}) : data.rows, std::move(models),
            plan_of(request, data), std::move(options)};
}

FitOptions fit_options(const Request& request, const Data& data) {
    const Options options = run_options(request);
    const auto calibration =
        request.has("calibration") ? companion(request, data, request.calibration) : data.calibration;
    return {.intervals = intervals_of(request, calibration.has_value()),
            .calibration = calibration,
            .seed = options.statistics.seed,
            // A leader is tuned for the main metric of its result.
            .metric = request.command == run ? "" : options.statistics.metric,
            .threads = options.threads,
            .memory = options.memory,
            .cpu_level = options.cpu_level,
            .stop = options.stop,
            .guard_level = request.guard_level};
}

Forecast forecast_of(const Request& request, const Evaluation& run, double reading_seconds) {
    Forecast found = forecast(run.data, run.models, run.plan, run.options, request.shard);
    study::add_setup(found, reading_seconds);
    if (saves(request)) {
        FitOptions options = fit_options(request, {run.data});
        options.stop = run.options.stop;
        study::add_final_fit(found, run.data, run.models, options);
    }
    return found;
}

PredictionFileOptions prediction_options(const Request& request) {
    const ReadOptions& reading = request.reading;
    PredictionFileOptions options = request.predicted;
    options.group = reading.group;
    options.weights = reading.weights;
    options.by = reading.by;
    options.ignore = reading.ignore;
    options.where = reading.where;
    options.task = reading.task;
    options.positive = reading.positive;
    options.name = reading.name;
    options.unit = reading.unit;
    options.format = reading.format;
    std::erase_if(options.columns, [](const auto& column) { return column.second.empty(); });
    return options;
}

PredictionTable read_predictions(const Request& request) {
    const PredictionFileOptions options = prediction_options(request);
    if (request.files.size() == 1) {
        return foldspan::read_predictions(request.files.front(), options);
    }
    std::vector<PredictionTable> tables;
    for (const std::string& name : distinct_names(request.files)) {
        tables.push_back(foldspan::read_predictions(request.files[tables.size()], options));
        tables.back().source.name = name;
    }
    PredictionTable all = join_predictions(tables);
    all.source.name = options.name;
    return all;
}

Result score_predictions(const Request& request, const PredictionTable& table) {
    const Options options = run_options(request);
    return foldspan::score(
        table, {.statistics = options.statistics, .threads = options.threads, .cpu_level = options.cpu_level});
}

Result compare_scores(const Request& request, ScoreTable table) {
    const std::string& name = request.options.statistics.metric;
    if (!name.empty()) {
        table.metric = name;
        table.better = metric(name).better;
    }
    const bool knows_direction = metrics::find_metric(table.metric) != nullptr;
    table.better = request.lower_is_better && !knows_direction ? Better::lower : table.better;
    data::Remarks remarks(request.reading.format.accept);
    study::check_scores(table, knows_direction || request.lower_is_better || !name.empty(), remarks);
    remarks.stop_if_unclear();
    return compare_as_asked(request, std::move(table), knows_direction || !name.empty());
}

Result compare_scores(const Request& request, std::vector<Result> results) {
    const std::vector<std::string>& ignored = request.reading.ignore;
    std::set<std::string> names;
    for (Result& result : results) {
        std::erase_if(result.models,
                      [&](const ModelResult& model) { return contains(ignored, *names.insert(model.name).first); });
    }
    for (const std::string& name : ignored) {
        if (!names.contains(name)) {
            throw_unknown("model", name, {names.begin(), names.end()});
        }
    }
    data::Remarks remarks(request.reading.format.accept);
    return compare_as_asked(request, study::checked_scores_of(results, request.options.statistics.metric, remarks),
                            true);
}

}  // namespace foldspan::request
