#include "io/predictions/prediction_classes.hpp"

#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::io {
namespace {

/// The class that `label` means: itself, else the only one that differs from it in nothing but case or zeros.
std::optional<std::size_t> find_class(const std::vector<std::string>& classes, const std::string& label) {
    if (const auto exact = std::ranges::find(classes, label); exact != classes.end()) {
        return static_cast<std::size_t>(exact - classes.begin());
    }
    const auto alike = [key = name_key(label)](const std::string& name) { return name_key(name) == key; };
    if (std::ranges::count_if(classes, alike) == 1) {
        return static_cast<std::size_t>(std::ranges::find_if(classes, alike) - classes.begin());
    }
    return std::nullopt;
}

std::vector<std::string> all_classes(const Table& table, const std::vector<std::string>& actual,
                                     const std::vector<std::string>& predicted, std::span<const ClassColumn> columns,
                                     Remarks& remarks) {
    if (predicted.size() > read_limits::classes || columns.size() > 2 * read_limits::classes) {
        throw Error(
            fmt::format("{}: the predictions name over {} classes. If they are numbers, give "
                        "PredictionFileOptions::task = Task::regression.",
                        table.file(), read_limits::classes));
    }
    std::vector<std::string> classes = actual;
    for (const ClassColumn& column : columns) {
        if (!find_class(actual, column.label)) {
            classes.push_back(column.label);
        }
    }
    classes = data::sorted_classes(classes);
    std::vector<std::string> strays;
    std::ranges::copy_if(predicted, std::back_inserter(strays),
                         [&](const std::string& label) { return !find_class(classes, label); });
    if (actual.size() > 1 && strays.size() == predicted.size()) {
        throw Error(fmt::format("{}: the predictions ({}) share no class with the truth ({}). Spell them alike.",
                                table.file(), listed(strays, 5), listed(actual, 5)));
    }
    if (!strays.empty()) {
        remarks.warnings.push_back(
            fmt::format("Some predicted classes are never the truth: {}. Check their spelling.", listed(strays, 10)));
    }
    classes.insert(classes.end(), strays.begin(), strays.end());
    return data::sorted_classes(classes);
}

/// Row-major, one column a class; empty if the file has no columns of this kind.
std::vector<double> read_outputs(const Table& table, std::span<const Index> rows, std::span<const ClassColumn> columns,
                                 const std::vector<std::string>& classes, bool probabilities) {
    std::vector<Placement> placements;
    std::vector<bool> given(classes.size());
    for (const ClassColumn& column : columns) {
        const std::size_t label = find_class(classes, column.label).value_or(0);
        if (column.probability == probabilities) {
            if (given[label]) {
                throw Error(fmt::format("{}: {} is a second column for the class {}. Remove one.", table.file(),
                                        in_quotes(table.names()[column.column]), in_quotes(classes[label])));
            }
            given[label] = true;
            placements.push_back({column.column, label});
        }
    }
    if (placements.empty()) {
        return {};
    }
    const auto lacking = static_cast<std::size_t>(std::ranges::find(given, false) - given.begin());
    if (lacking < classes.size() && classes.size() > 2) {
        throw Error(fmt::format("{} has no column {}. Give one for each of the classes {}, or check their spelling.",
                                table.file(), in_quotes((probabilities ? "prob_" : "score_") + classes[lacking]),
                                listed(classes, 10)));
    }
    std::vector<double> values(rows.size() * classes.size());
    const MutableRows out{values.data(), rows.size(), classes.size()};
    read_numbers(table, rows, std::move(placements), out);
    for (std::size_t row = 0; lacking < classes.size() && row < rows.size(); ++row) {
        out[row][lacking] = (probabilities ? 1 : 0) - out[row][1 - lacking];
    }
    return values;
}

std::vector<double> places_among(const std::vector<std::string>& classes, const std::vector<std::string>& labels) {
    std::vector<double> places;
    places.reserve(labels.size());
    for (const std::string& label : labels) {
        places.push_back(static_cast<double>(find_class(classes, label).value_or(0)));
    }
    return places;
}

}  // namespace

std::optional<ClassColumn> class_column(const std::string& name, std::size_t column) {
    for (const std::string_view prefix : {"score_", "prob_"}) {
        if (name.size() > prefix.size() && lower_case(name).starts_with(prefix)) {
            return ClassColumn{column, name.substr(prefix.size()), prefix == "prob_"};
        }
    }
    return std::nullopt;
}

void read_classes(const Table& table, const Outcomes& truth, std::size_t prediction,
                  std::span<const ClassColumn> columns, PredictionTable& result, Remarks& remarks) {
    const Factor predicted = read_factor(table, truth.rows, prediction);
    result.classes = all_classes(table, truth.classes, predicted.levels, columns, remarks);
    const std::vector<double> actual_places = places_among(result.classes, truth.classes);
    const std::vector<double> predicted_places = places_among(result.classes, predicted.levels);
    for (std::size_t line = 0; line < truth.rows.size(); ++line) {
        const Index code = predicted.codes[line];
        result.truth.push_back(actual_places[static_cast<std::size_t>(truth.targets[line])]);
        result.prediction.push_back(code == Factor::gap ? undefined : predicted_places[code]);
    }
    result.scores = read_outputs(table, truth.rows, columns, result.classes, false);
    result.probabilities = read_outputs(table, truth.rows, columns, result.classes, true);
}

}  // namespace foldspan::io
