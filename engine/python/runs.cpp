#include "base/clocks.hpp"
#include "python/bindings.hpp"

#include <sstream>
#include <utility>

// The long work, which runs without the GIL.

namespace foldspan::python {
namespace {

using request::Data;
using request::Evaluation;
using Metrics = std::vector<Metric>;

/// A run whose progress and stop go through `control`.
Evaluation evaluation_of(Request request, const Data& data, std::vector<Model> models, Metrics metrics,
                         Control& control) {
    request.options.metrics = std::move(metrics);
    request.options.stop = control.stop.get_token();
    Evaluation run = request::evaluation_of(request, data, std::move(models));
    request::check_paths({&request, 1}, data.inputs);
    run.options.on_progress = [&control](const Progress& progress) {
        control.total = progress.total;
        control.done = progress.done;
    };
    if (control.predictions) {
        run.options.on_predictions = [](const SplitPredictions& /*split*/) {};
    }
    return run;
}

/// Calls `compute` with what takes the held-out predictions, if they are wanted in a file or in memory.
Result with_outputs(const Request& request, std::span<const Request::Path> inputs, Control& control,
                    const std::function<Result(std::function<void(const SplitPredictions&)>)>& compute) {
    request::Outputs outputs(request, inputs);
    std::ostringstream text;
    const auto write = control.predictions ? predictions_writer(text) : outputs.predictions();
    // The result may have taken days, so a full disk costs only the file.
    std::string failure;
    const auto attempt = [&](const std::function<void()>& step) {
        try {
            failure.empty() ? step() : void();
        } catch (const SystemError& error) {
            failure = error.what();
        }
    };
    const auto take = [&](const SplitPredictions& split) { attempt([&] { write(split); }); };
    Result result = compute(write ? take : std::function<void(const SplitPredictions&)>());
    if (OutputFile* file = outputs.find("predictions")) {
        attempt([&] { file->commit(); });
    }
    if (!failure.empty()) {
        result.run.warnings.push_back("No predictions were saved: " + failure);
    }
    control.predictions = std::move(text).str();
    return result;
}

Result run_whole(const Request& request, const Data& data, Evaluation run, Control& control) {
    return with_outputs(request, data.inputs, control, [&](auto on_predictions) {
        run.options.on_predictions = std::move(on_predictions);
        return evaluate(run.data, run.models, run.plan, run.options);
    });
}

/// Its warnings; nothing if it has paused, which it does once a fit ends after `seconds`.
std::optional<std::vector<std::string>> run_shard(const Request& request, Evaluation run, double seconds,
                                                  Control& control) {
    // The shared work before the first fit is done again after each pause.
    constexpr double least_per_start = 10;
    const Stopwatch stopwatch;
    std::size_t reports = 0;
    bool has_paused = false;
    run.options.on_progress = [&, show = run.options.on_progress, done = SIZE_MAX](const Progress& progress) mutable {
        show(progress);
        if (std::exchange(done, progress.done) == progress.done) {
            return;
        }
        seconds = ++reports == 2 ? std::max(seconds, least_per_start * stopwatch.seconds()) : seconds;
        if (reports > 2 && stopwatch.seconds() > seconds && progress.done < progress.total) {
            has_paused = control.stop.request_stop() || has_paused;
        }
    };
    try {
        return evaluate_shard(run.data, run.models, run.plan, run.options, request.shard).warnings;
    } catch (const Stopped&) {
        if (!has_paused) {
            throw;
        }
        return std::nullopt;
    }
}

Result merge_folders(const Request& request, const Metrics& metrics, Control& control) {
    return with_outputs(request, {}, control, [&](auto on_predictions) {
        return merge(request.files, {.threads = request::run_options(request).threads,
                                     .on_predictions = std::move(on_predictions),
                                     .stop = control.stop.get_token(),
                                     .metrics = metrics});
    });
}

/// With a `result`, its leader among the models. Otherwise the first.
FittedModel fit_model(Request request, const Data& data, const std::vector<Model>& models, const Result* result,
                      const Metrics& metrics, Control& control) {
    request.options.stop = control.stop.get_token();
    if (request.has("save")) {
        std::ranges::for_each(models, check_savable);
    }
    const request::Outputs found_early(request, data.inputs);
    const FitOptions options = request::fit_options(request, data);
    return result != nullptr ? request::fit_leader(data.rows, models, *result, options, metrics)
                             : fit(data.rows, models.at(0), options);
}

/// Without a frame, it reads the request's files.
Result score_table(const Request& request, const request::Frame* frame) {
    return request::score_predictions(
        request, frame != nullptr ? request::read_predictions(request, *frame) : request::read_predictions(request));
}

/// Without a frame, it reads the request's file.
Result compare_table(const Request& request, const request::Frame* frame) {
    return request::compare_scores(
        request, frame != nullptr ? request::read_scores(request, *frame)
                                  : read_scores(request.files.at(0), request.reading.format, request.reading.ignore));
}

}  // namespace

void bind_runs(nb::module_& module) {
    const nb::call_guard<nb::gil_scoped_release> released;
    nb::class_<request::Work>(module, "Work")
        .def_ro("tasks", &request::Work::tasks)
        .def_ro("fits", &request::Work::fits)
        .def_ro("splits", &request::Work::splits)
        .def_ro("reused", &request::Work::reused);

    nb::class_<Evaluation>(module, "Evaluation")
        .def_static("of", evaluation_of, released, nb::keep_alive<0, 5>())
        .def("work", request::work_of, released)
        .def(
            "forecast",
            [](const Evaluation& run, const Request& request) {
                return request::forecast_json(request::forecast_of(request, run), run.options.memory);
            },
            released)
        .def("packed", [](const Evaluation& run) {
            const std::string bytes = request::packed(run);
            return nb::bytes(bytes.data(), bytes.size());
        });
    module.def("check_outputs", [](const Request& request, const Data& data) {
        const request::Outputs found_early(request, data.inputs);
    });
    module.def("evaluate", run_whole, released);
    module.def("evaluate_shard", run_shard, released);
    module.def("merge", merge_folders, released);
    module.def("fit", fit_model, nb::arg("request"), nb::arg("data"), nb::arg("models"), nb::arg("result").none(),
               nb::arg("metrics"), nb::arg("control"), released);
    module.def("score", score_table, nb::arg("request"), nb::arg("frame").none(), released);
    module.def("compare", compare_table, nb::arg("request"), nb::arg("frame").none(), released);
    module.def("compare_results", nb::overload_cast<const Request&, std::vector<Result>>(request::compare_scores),
               released);
}

}  // namespace foldspan::python
