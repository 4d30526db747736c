#include "base/lists.hpp"
#include "python/bindings.hpp"

#include <nanobind/stl/tuple.h>

namespace foldspan::python {
namespace {

using request::Data;
using request::Frame;
using Texts = std::vector<std::string>;
using Rowset = std::vector<Index>;

/// Borrows the numbers, and keeps their array alive. A code of -1 is a gap.
void make_frame(Frame* frame, std::string name, Texts names, const InputMatrix& numbers,
                const std::map<std::size_t, std::pair<Texts, std::vector<int>>>& texts,
                std::vector<std::size_t> categories) {
    new (frame) Frame{std::move(name),       std::move(names), {},
                      std::move(categories), view_of(numbers), std::make_shared<InputMatrix>(numbers)};
    for (const auto& [column, factor] : texts) {
        frame->texts[column] = {factor.first, {factor.second.begin(), factor.second.end()}};
    }
}

/// For data that has been read already.
Data described(Data data, const Request& request, const std::optional<Texts>& groups, const std::string& group_name,
               const std::optional<std::vector<double>>& times) {
    Source source = data.rows.source();
    source.name = request.has("name") ? request.reading.name : source.name;
    source.unit = request.has("unit") ? request.reading.unit : source.unit;
    source.group = groups ? group_name : source.group;
    data.rows = request::accepting(request, data.rows.with_source(std::move(source)));
    data.rows = groups ? data.rows.grouped_by(*groups) : data.rows;
    data.rows = times ? data.rows.ordered_by(*times) : data.rows;
    data.rows = request.has("positive") ? data.rows.with_positive_class(request.reading.positive) : data.rows;
    return data;
}

Dataset weighted(const Dataset& rows, std::string name, std::vector<double> weights) {
    Source source = rows.source();
    source.weights = std::move(name);
    return rows.weighted_by(std::move(weights)).with_source(std::move(source));
}

Data with_accepted(Data data, const Texts& checks) {
    Request request(request::run);
    request.reading.format.accept = checks;
    data.rows = request::accepting(request, data.rows);
    return data;
}

Dataset matching(const Data& data, const Request& request, const request::LabelledFrame& frame) {
    return request::read_matching_frame(request, data.rows, frame);
}

void read_test(Data& data, const Request& request) {
    data.test = std::get<TestSet>(request::plan_of(request, data)).data;
}

/// Each repeat lists its folds' training rows, copies included, and test rows.
void give_splits(Data& data, const std::vector<std::vector<std::pair<Rowset, Rowset>>>& repeats) {
    data.splits = request::listed_splits(mapped(repeats, [](const auto& folds) {
        return mapped(folds, [](const auto& fold) { return Split{.train = fold.first, .test = fold.second}; });
    }));
}

/// The data, the columns that estimators get, and whether the features hold all of those.
std::tuple<Data, std::vector<std::size_t>, bool> data_of(const Request& request, const request::LabelledFrame& frame,
                                                         request::Readers readers) {
    const auto [data, columns, is_all_coded] = request::read_frame(request, frame, readers);
    return {Data{data}, columns, is_all_coded};
}

/// As a run orders them, those that only its test set has included.
Texts classes_of(const Data& data) {
    Texts names = data.rows.observations().classes;
    if (data.test && !names.empty()) {
        append(names, data.test->observations().classes);
        names = Dataset::classification({.rows = names.size()}, names).observations().classes;
    }
    return names;
}

/// The training rows, their counts and the test rows of each split.
nb::list list_splits(const Request& request, const Data& data) {
    nb::list splits;
    for_each_split(data.rows, request::plan_of(request, data), request.options.statistics.seed,
                   [&](std::size_t /*repeat*/, std::size_t /*fold*/, const Split& split) {
                       splits.append(nb::make_tuple(array_of<Index>(split.train), array_of<Index>(split.counts),
                                                    array_of<Index>(split.test)));
                   });
    return splits;
}

nb::ndarray<nb::numpy, const double> features_of(const Data& data) {
    const Rows rows = data.rows.features();
    return {rows.data, {rows.rows, rows.cols}};
}

}  // namespace

MatrixView view_of(const InputMatrix& matrix) {
    MatrixView view{{}, matrix.shape(0), matrix.shape(1), matrix.stride(0), matrix.stride(1)};
    const auto is_of = [&]<class Value>(Value /*type*/) {
        view.data = static_cast<const Value*>(matrix.data());
        return matrix.dtype() == nb::dtype<Value>();
    };
    if (!is_of(double{}) && !is_of(float{}) && !is_of(std::int8_t{}) && !is_of(std::uint8_t{}) &&
        !is_of(std::int16_t{}) && !is_of(std::uint16_t{})) {
        throw nb::type_error("the matrix has a type that the engine does not read.");
    }
    return view;
}

void bind_data(nb::module_& module) {
    const nb::call_guard<nb::gil_scoped_release> released;
    nb::enum_<request::Readers>(module, "Readers")
        .value("built_in", request::Readers::built_in)
        .value("both", request::Readers::both)
        .value("estimators", request::Readers::estimators)
        .value("nobody", request::Readers::nobody);
    nb::class_<Frame>(module, "Frame").def("__init__", make_frame).def_rw("mapped", &Frame::mapped);
    nb::class_<request::LabelledFrame>(module, "LabelledFrame").def(nb::init<Frame, Frame, bool, bool, std::size_t>());
    nb::class_<Dataset>(module, "Dataset")
        .def("weights", weighted)
        .def("by", &Dataset::scored_by)
        .def("hold_out_by", &Dataset::with_sites)
        .def_prop_ro("classes", [](const Dataset& rows) { return rows.observations().classes; })
        .def_prop_ro("features", [](const Dataset& rows) { return array_of(rows.features()); });
    nb::class_<Data>(module, "Data")
        .def_static("read", request::read_data, released)
        .def_static("of", data_of, released)
        .def_static("unpacked", [](const nb::bytes& bytes) { return request::unpacked({bytes.c_str(), bytes.size()}); })
        .def("matching", matching, released)
        .def("described", described, nb::arg("request"), nb::arg("groups").none(), nb::arg("group_name"),
             nb::arg("times").none())
        .def("accepting", with_accepted)
        .def("read_test", read_test, released)
        .def("give_splits", give_splits)
        .def("keep_inputs_of", [](Data& data, const Data& other) { append(data.inputs, other.inputs); })
        .def_rw("rows", &Data::rows, nb::rv_policy::copy)
        .def_rw("test", &Data::test)
        .def_rw("calibration", &Data::calibration)
        .def_prop_ro("features", features_of, nb::rv_policy::reference_internal)
        .def_prop_ro("shape",
                     [](const Data& data) { return std::pair(data.rows.matrix().rows, data.rows.matrix().cols); })
        .def_prop_ro("targets", [](const Data& data) { return array_of<double>(data.rows.observations().targets); })
        .def_prop_ro("has_weights", [](const Data& data) { return !data.rows.observations().weights.empty(); })
        .def_prop_ro("target_count", [](const Data& data) { return data.rows.targets().size(); })
        .def_prop_ro("several",
                     [](const Data& data) {
                         return mapped(data.rows.targets(), [](const Target& own) {
                             return std::tuple(own.name, array_of<double>(own.values), own.classes);
                         });
                     })
        .def_prop_ro("units", [](const Data& data) { return array_of<Index>(data.rows.observations().units); })
        .def_prop_ro("classes", classes_of)
        .def_prop_ro("groups", [](const Data& data) { return data.rows.observations().groups; })
        .def_prop_ro("feature_names", [](const Data& data) { return data.rows.columns()->names; })
        .def_prop_ro("columns", [](const Data& data) { return request::columns_behind(*data.rows.columns()); });
    module.def("list_splits", list_splits);
    module.def("unguarded", request::unguarded);
    module.def("checks_of_data", request::checks_of_data);
    module.attr("blank_level") = std::string(request::blank_level);
}

}  // namespace foldspan::python
