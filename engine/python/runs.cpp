#include "python/bindings.hpp"
#include "request/resolve.hpp"

// The long work, which runs without the GIL.

namespace foldspan::python {
namespace {

using request::Data;

FittedModel saved(request::Outputs& outputs, FittedModel model) {
    if (OutputFile* file = outputs.find("save")) {
        model.save(file->stream());
        file->commit();
    }
    return model;
}

/// The result, and the warnings of the leader's fit if that is saved.
std::pair<Result, std::vector<std::string>> run(Request request, const Data& data, std::vector<Model> models,
                                                std::vector<Metric> metrics, Control& control) {
    request.options.metrics = std::move(metrics);
    request.options.stop = control.stop.get_token();
    request::Evaluation run = request::evaluation_of(request, data, std::move(models));
    request::Outputs outputs(request, data.inputs);
    run.options.on_predictions = outputs.predictions();
    run.options.on_progress = [&](const Progress& progress) {
        control.total = progress.total;
        control.done = progress.done;
    };
    Result result = evaluate(run.data, run.models, run.plan, run.options);
    if (OutputFile* file = outputs.find("predictions")) {
        file->commit();
    }
    std::vector<std::string> warnings;
    try {
        if (request.has("save")) {
            const FittedModel leader =
                saved(outputs, fit_leader(run.data, run.models, result, request::fit_options(request, data)));
            warnings = leader.summary().warnings;
            warnings.push_back(request::note_on_saving(leader));
            std::erase(warnings, "");
        }
    } catch (const Stopped&) {
        throw;
    } catch (const Error& error) {
        // The result may have taken days.
        warnings = {std::string("No model was saved: ") + error.what()};
    }
    return {std::move(result), std::move(warnings)};
}

FittedModel fit_model(Request request, const Data& data, const Model& model, Control& control) {
    request.options.stop = control.stop.get_token();
    if (request.has("save")) {
        check_savable(model);
    }
    request::Outputs outputs(request, data.inputs);
    return saved(outputs, fit(data.rows, model, request::fit_options(request, data)));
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
    nb::class_<Control>(module, "Control")
        .def(nb::init<>())
        .def("stop", [](Control& control) { control.stop.request_stop(); })
        .def_prop_ro("progress",
                     [](const Control& control) { return std::pair(control.done.load(), control.total.load()); });
    module.def("evaluate", run, released);
    module.def("fit", fit_model, released);
    module.def("score", score_table, nb::arg("request"), nb::arg("frame").none(), released);
    module.def("compare", compare_table, nb::arg("request"), nb::arg("frame").none(), released);
    module.def("compare_results", nb::overload_cast<const Request&, std::vector<Result>>(request::compare_scores),
               released);
}

}  // namespace foldspan::python
