#include "python/bindings.hpp"

namespace foldspan::python {
namespace {

using Texts = std::vector<std::string>;

/// Borrows the features, and keeps their array alive.
Dataset dataset_of(const InputMatrix& features, const nb::dict& keywords) {
    Texts labels;
    std::vector<double> targets;
    take(keywords, "labels", labels);
    take(keywords, "targets", targets);
    const auto owner = std::make_shared<InputMatrix>(features);
    Dataset data = labels.empty() ? Dataset::regression(view_of(features), targets, owner)
                                  : Dataset::classification(view_of(features), labels, owner);
    Source source;
    take(keywords, "target", source.target);
    take(keywords, "ids", source.ids);
    take(keywords, "warnings", source.warnings);
    std::vector<std::pair<std::string, Texts>> columns;
    take(keywords, "header", columns);
    std::vector<TableColumn> header;
    header.reserve(columns.size());
    for (auto& [name, levels] : columns) {
        header.push_back({std::move(name), std::move(levels)});
    }
    data = data.with_source(std::move(source));
    return header.empty() ? data : with_header(data, header);
}

Dataset described(Dataset data, const nb::dict& keywords) {
    Source source = data.source();
    take(keywords, "name", source.name);
    take(keywords, "unit", source.unit);
    take(keywords, "group", source.group);
    std::optional<Texts> groups;
    std::optional<std::vector<double>> times;
    std::optional<std::string> positive;
    take(keywords, "groups", groups);
    take(keywords, "time", times);
    take(keywords, "positive", positive);
    data = data.with_source(std::move(source));
    data = groups ? data.grouped_by(*groups) : data;
    data = times ? data.ordered_by(*times) : data;
    return positive ? data.with_positive_class(*positive) : data;
}

void open_file(DataFile* file, const std::filesystem::path& path, const nb::dict& keywords) {
    ReadOptions options{.where = filters_of(keywords), .task = task_of(keywords), .format = format_of(keywords)};
    take(keywords, "target", options.target);
    take(keywords, "group", options.group);
    take(keywords, "time", options.time);
    take(keywords, "features", options.features);
    take(keywords, "ignore", options.ignore);
    take(keywords, "categorical", options.categorical);
    take(keywords, "positive", options.positive);
    take(keywords, "name", options.name);
    take(keywords, "unit", options.unit);
    take(keywords, "labels", options.labels);
    take(keywords, "id", options.id);
    const nb::gil_scoped_release released;
    new (file) DataFile(path, options);
}

}  // namespace

FileFormat format_of(const nb::dict& keywords) {
    FileFormat format;
    for (const auto& [name, mark] :
         {std::pair("delimiter", &format.delimiter), {"decimal", &format.decimal}, {"thousands", &format.thousands}}) {
        std::optional<std::string> text;
        take(keywords, name, text);
        if (text && text->size() != 1) {
            throw Error(std::string(name) + " takes one ASCII character.");
        }
        *mark = text ? std::optional(text->front()) : std::nullopt;
    }
    take(keywords, "encoding", format.encoding);
    take(keywords, "skip", format.skip);
    take(keywords, "header", format.header);
    take(keywords, "row_names", format.row_names);
    take(keywords, "transpose", format.transpose);
    take(keywords, "sheet", format.sheet);
    take(keywords, "missing", format.missing);
    take(keywords, "not_missing", format.not_missing);
    take(keywords, "drop_lines", format.drop_lines);
    take(keywords, "annotations", format.annotations);
    take(keywords, "files", format.files);
    take(keywords, "name_separator", format.name_separator);
    return format;
}

std::optional<Task> task_of(const nb::dict& keywords) {
    std::optional<std::string> name;
    take(keywords, "task", name);
    if (name && name != "classification" && name != "regression") {
        throw Error("task is 'classification' or 'regression'.");
    }
    return name ? std::optional(name == "regression" ? Task::regression : Task::classification) : std::nullopt;
}

std::vector<RowFilter> filters_of(const nb::dict& keywords) {
    std::vector<std::pair<std::string, Texts>> given;
    take(keywords, "where", given);
    std::vector<RowFilter> filters;
    filters.reserve(given.size());
    for (auto& [column, values] : given) {
        filters.push_back({std::move(column), std::move(values)});
    }
    return filters;
}

void bind_data(nb::module_& module) {
    nb::class_<FeatureColumns>(module, "Columns")
        .def_ro("names", &FeatureColumns::names)
        .def_ro("positions", &FeatureColumns::positions)
        .def_ro("levels", &FeatureColumns::levels);
    nb::class_<Dataset>(module, "Dataset")
        .def("described", described)
        .def_prop_ro(
            "features",
            [](const Dataset& data) {
                const Rows rows = data.features();
                return nb::ndarray<nb::numpy, const double>(rows.data, {rows.rows, rows.cols});
            },
            nb::rv_policy::reference_internal)
        .def_prop_ro("targets", [](const Dataset& data) { return array_of<double>(data.observations().targets); })
        .def_prop_ro("units", [](const Dataset& data) { return array_of<Index>(data.observations().units); })
        .def_prop_ro("classes", [](const Dataset& data) { return data.observations().classes; })
        .def_prop_ro("groups", [](const Dataset& data) { return data.observations().groups; })
        .def_prop_ro("has_times", [](const Dataset& data) { return !data.observations().times.empty(); })
        .def_prop_ro("warnings", [](const Dataset& data) { return data.source().warnings; })
        .def_prop_ro("columns", [](const Dataset& data) { return *data.columns(); });
    module.def("dataset", dataset_of);
    nb::class_<DataFile>(module, "DataFile")
        .def("__init__", open_file)
        .def_prop_ro("data", [](const DataFile& file) { return file.data(); })
        .def("read_matching", &DataFile::read_matching, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace foldspan::python
