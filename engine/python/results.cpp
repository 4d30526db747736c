#include "python/bindings.hpp"

#include <sstream>

namespace foldspan::python {
namespace {

using Texts = std::vector<std::string>;

nb::dict predict_rows(const FittedModel& model, Rows rows, const std::optional<Texts>& groups) {
    PredictedRows predicted;
    {
        const nb::gil_scoped_release released;
        predicted = model.predict(rows);
        if (groups) {
            predicted = by_group(predicted, *groups);
        }
    }
    std::vector<int> flags(predicted.flags.size());
    std::ranges::transform(predicted.flags, flags.begin(), [](RowFlag flag) { return static_cast<int>(flag); });
    nb::dict parts;
    parts["prediction"] = array_of<double>(predicted.prediction);
    parts["low"] = array_of<double>(predicted.low);
    parts["high"] = array_of<double>(predicted.high);
    parts["scores"] = array_of<double>(predicted.scores);
    parts["has_probabilities"] = predicted.has_probabilities;
    parts["sets"] = predicted.sets;
    parts["rows"] = predicted.rows;
    parts["flags"] = flags;
    parts["warnings"] = predicted.warnings;
    return parts;
}

std::string table_of(const Result& result, std::string_view name, const Texts& show) {
    std::ostringstream out;
    write_table(out, result, name, TableFormat::csv, {show});
    return out.str();
}

void bind_fitted(nb::module_& module) {
    using DenseMatrix = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
    nb::class_<NewRows>(module, "NewRows")
        .def_prop_ro("features", [](const NewRows& rows) { return array_of(rows.features()); })
        .def_ro("warnings", &NewRows::warnings);
    nb::class_<FittedModel>(module, "FittedModel")
        .def_static("load", &FittedModel::load)
        .def("save", nb::overload_cast<const std::filesystem::path&>(&FittedModel::save, nb::const_))
        .def("read_new", [](const FittedModel& model, const std::filesystem::path& path,
                            const nb::dict& keywords) { return model.read_new(path, {.format = format_of(keywords)}); })
        .def(
            "predict",
            [](const FittedModel& model, const DenseMatrix& rows, const std::optional<Texts>& groups) {
                return predict_rows(model, {rows.data(), rows.shape(0), rows.shape(1)}, groups);
            },
            nb::arg("rows"), nb::arg("groups").none())
        .def("coefficients",
             [](const FittedModel& model) {
                 std::ostringstream out;
                 const bool in_own_units = model.write_coefficients(out);
                 return std::pair(out.str(), in_own_units);
             })
        .def_prop_ro("name", [](const FittedModel& model) { return model.summary().name; })
        .def_prop_ro("classes", [](const FittedModel& model) { return model.summary().data.classes; })
        .def_prop_ro("columns", [](const FittedModel& model) { return model.summary().data.columns; })
        .def_prop_ro("warnings", [](const FittedModel& model) { return model.summary().warnings; })
        .def_prop_ro("choices", [](const FittedModel& model) {
            std::vector<std::pair<std::string, std::string>> choices;
            for (const Choice& choice : model.summary().choices) {
                choices.emplace_back(choice.parameter, choice.value);
            }
            return choices;
        });
}

}  // namespace

void bind_results(nb::module_& module) {
    nb::class_<Result>(module, "Result")
        .def_static("read", read_json)
        .def_static("parse", from_json)
        .def("json", to_json)
        .def("text", [](const Result& result, const Texts& show) { return text_report(result, {show}); })
        .def("html", [](const Result& result, const Texts& show) { return html_report(result, {show}); })
        .def("methods", methods_text)
        .def("table", table_of)
        .def_prop_ro("table_names", table_names)
        .def_ro("warnings", &Result::warnings)
        .def_prop_ro("run_warnings", [](const Result& result) { return result.run.warnings; });
    bind_fitted(module);
}

}  // namespace foldspan::python
