#include "base/lists.hpp"
#include "python/bindings.hpp"

#include <sstream>

namespace foldspan::python {
namespace {

using Texts = std::vector<std::string>;

nb::dict parts_of(const PredictedRows& predicted) {
    nb::dict parts;
    parts["prediction"] = array_of<double>(predicted.prediction);
    parts["low"] = array_of<double>(predicted.low);
    parts["high"] = array_of<double>(predicted.high);
    parts["scores"] = array_of<double>(predicted.scores);
    parts["has_probabilities"] = predicted.has_probabilities;
    parts["sets"] = predicted.sets;
    parts["rows"] = predicted.rows;
    parts["flags"] = mapped(predicted.flags, [](RowFlag flag) { return static_cast<int>(flag); });
    parts["distances"] = array_of<double>(predicted.distances);
    parts["warnings"] = predicted.warnings;
    parts["targets"] = mapped(predicted.targets, parts_of);
    return parts;
}

nb::dict predict_rows(const FittedModel& model, const InputMatrix& rows, const std::optional<Texts>& groups,
                      Control& control) {
    PredictedRows predicted;
    {
        const nb::gil_scoped_release released;
        predicted = request::predict_rows(model, view_of(rows), control.stop.get_token());
        if (groups) {
            predicted = by_group(predicted, *groups);
        }
    }
    return parts_of(predicted);
}

std::string table_of(const Result& result, std::string_view name, const Texts& show) {
    std::ostringstream out;
    write_table(out, result, name, TableFormat::csv, {show});
    return out.str();
}

void bind_fitted(nb::module_& module) {
    nb::class_<NewRows>(module, "NewRows")
        .def_prop_ro("features", [](const NewRows& rows) { return array_of(rows.features()); })
        .def_ro("warnings", &NewRows::warnings);
    nb::class_<FittedModel>(module, "FittedModel")
        .def_static("load", &FittedModel::load)
        .def("save", nb::overload_cast<const std::filesystem::path&>(&FittedModel::save, nb::const_))
        .def("read_new",
             [](const FittedModel& model, const Request& request, const std::filesystem::path& path) {
                 return model.read_new(path, {.format = request.reading.format});
             })
        .def("read_frame", [](const FittedModel& model, const Request& request,
                              const request::Frame& frame) { return request::read_new_frame(request, model, frame); })
        .def("predict", predict_rows, nb::arg("rows"), nb::arg("groups").none(), nb::arg("control"))
        .def("coefficients",
             [](const FittedModel& model) {
                 std::ostringstream out;
                 const bool in_own_units = model.write_coefficients(out);
                 return std::pair(out.str(), in_own_units);
             })
        .def_prop_ro("targets", &FittedModel::targets)
        .def_prop_ro("target", [](const FittedModel& model) { return model.summary().data.target; })
        .def("with_text_labels", request::with_text_labels)
        .def_prop_ro("has_text_labels", request::has_text_labels)
        .def_prop_ro("skips_columns", request::skips_columns)
        .def_prop_ro("note_on_saving", request::note_on_saving)
        .def_prop_ro("name", [](const FittedModel& model) { return model.summary().name; })
        .def_prop_ro("classes", [](const FittedModel& model) { return model.summary().data.classes; })
        .def_prop_ro("columns",
                     [](const FittedModel& model) { return request::columns_behind(model.summary().data.columns); })
        .def_prop_ro("warnings", [](const FittedModel& model) { return model.summary().warnings; })
        .def_prop_ro("choices", [](const FittedModel& model) {
            return mapped(model.summary().choices,
                          [&](const Choice& choice) { return std::pair(choice.parameter, choice.value); });
        });
}

}  // namespace

void bind_results(nb::module_& module) {
    nb::class_<ReportOptions>(module, "ReportOptions").def(nb::init<Texts, std::string, std::string>());
    nb::class_<Result>(module, "Result")
        .def_static("read", read_json)
        .def_static("parse", from_json)
        .def("json", to_json)
        .def("text", [](const Result& result, const Texts& show) { return text_report(result, {show}); })
        .def("html", html_report)
        .def("figures", [](const Result& result, const std::filesystem::path& folder,
                           const ReportOptions& options) { return write_figures(folder, result, options); })
        .def("methods", methods_text)
        .def("count_as_computed",
             [](Result& result, std::size_t splits, double seconds) {
                 splits = std::min(splits, result.run.splits_reused);
                 result.run.splits_reused -= splits;
                 result.run.splits_computed += splits;
                 result.run.seconds += seconds;
             })
        .def_prop_ro("leaders", request::leader_names)
        .def_prop_ro("classes", [](const Result& result) { return result.data.classes; })
        .def("table", table_of)
        .def_prop_ro("table_names", table_names)
        .def_ro("warnings", &Result::warnings)
        .def_prop_ro("run_warnings", [](const Result& result) { return result.run.warnings; });
    bind_fitted(module);
}

}  // namespace foldspan::python
