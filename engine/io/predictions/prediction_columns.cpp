#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"
#include "io/predictions/readers.hpp"

#include <cmath>
#include <set>

namespace foldspan::io {
namespace {

/// How another tool names the columns of its predictions.
struct Dialect {
    std::string tool;
    std::vector<std::string> marks;  ///< A file with one of these columns comes from the tool.
    /// Our name, then theirs. The first entry that fits a column wins.
    std::vector<std::pair<std::string, std::string>> names;
    std::string class_prefix;  ///< With a class, it names that class's probability.
};

const std::vector<Dialect>& dialects() {
    static const std::vector<Dialect> known{
        {"caret",
         {"rowIndex", "Resample"},
         {{"truth", "obs"}, {"prediction", "pred"}, {"row", "rowIndex"}, {"fold", "Resample"}},
         ""},
        {"tidymodels",
         {".pred", ".pred_class", ".row"},
         {{"prediction", ".pred_class"},
          {"prediction", ".pred"},
          {"row", ".row"},
          {"fold", "id2"},
          {"fold", "id"},
          {"repeat", "id"},
          {"model", "wflow_id"},
          {"model", ".config"},
          {"low", ".pred_lower"},
          {"high", ".pred_upper"}},
         ".pred_"},
        {"mlr3",
         {"row_ids", "row_id"},
         {{"prediction", "response"},
          {"row", "row_ids"},
          {"row", "row_id"},
          {"fold", "iteration"},
          {"model", "learner_id"}},
         "prob."}};
    return known;
}

/// Whether the column exists, and was not yet among those that are `taken`.
bool take(const Table& table, const std::string& name, std::set<std::size_t>& taken) {
    const auto column = name.empty() ? std::nullopt : table.find(name);
    return column && taken.insert(*column).second;
}

/// Gives a part to each column that the dialect names, unless the part or the column is spoken for.
void apply_dialect(const Dialect& dialect, const Table& table, PredictionFileOptions& options,
                   std::set<std::size_t>& taken) {
    const auto adopt = [&](const std::string& ours, const std::string& theirs) {
        const bool is_needed = ours == "truth" || ours == "prediction";
        std::string& needed = ours == "truth" ? options.truth : options.prediction;
        const bool is_named = is_needed ? needed != ours : options.columns.contains(ours);
        // Beside wflow_id, tidymodels' column `model` holds only the kind of model.
        if (!is_named && (!table.find(ours) || theirs == "wflow_id") && take(table, theirs, taken)) {
            (is_needed ? needed : options.columns[ours]) = theirs;
        }
    };
    for (const auto& [ours, theirs] : dialect.names) {
        adopt(ours, theirs);
    }
    // tidymodels calls the truth as the data did, and begins nearly all of its own names with a point.
    const auto left = indices_where(table.names().size(), [&](std::size_t column) {
        const std::string& name = table.names()[column];
        return (column > 0 || !table.has_row_names()) && !taken.contains(column) && !name.starts_with('.') &&
               name != "model" && name != "preproc";
    });
    if (dialect.class_prefix.starts_with('.') && left.size() == 1) {
        adopt("truth", table.names()[left.front()]);
    }
    if (const auto truth = table.find(options.truth);
        truth && (!table.is_numeric(*truth) || !dialect.class_prefix.empty())) {
        const std::vector<std::string> labels = table.labels(*truth);
        for (const std::string& label : std::set(labels.begin(), labels.end())) {
            adopt("prob_" + label, dialect.class_prefix + label);
        }
    }
}

/// The class that `label` means: itself, else the only one that differs from it in nothing but case or zeros.
std::optional<std::size_t> find_class(const std::vector<std::string>& classes, const std::string& label) {
    if (const std::size_t exact = position_of(classes, label); exact < classes.size()) {
        return exact;
    }
    const std::string key = name_key(label);
    const auto alike = indices_where(classes.size(), [&](std::size_t k) { return name_key(classes[k]) == key; });
    return alike.size() == 1 ? std::optional(alike.front()) : std::nullopt;
}

std::vector<std::string> all_classes(const Table& table, const std::vector<std::string>& actual,
                                     const std::vector<std::string>& predicted, std::span<const ClassColumn> columns,
                                     Remarks& remarks) {
    refuse_if(predicted.size() > read_limits::classes || columns.size() > 2 * read_limits::classes,
              "{}: the predictions name over {} classes. If they are numbers, give PredictionFileOptions::task = "
              "Task::regression.",
              table.file(), read_limits::classes);
    std::vector<std::string> classes = actual;
    for (const ClassColumn& column : columns) {
        if (!find_class(actual, column.label)) {
            classes.push_back(column.label);
        }
    }
    classes = data::sorted_classes(classes);
    const auto strays = items_where(predicted, [&](const std::string& label) { return !find_class(classes, label); });
    refuse_if(actual.size() > 1 && strays.size() == predicted.size(),
              "{}: the predictions ({}) share no class with the truth ({}). Spell them alike.", table.file(),
              listed(strays, 5), listed(actual, 5));
    if (!strays.empty()) {
        remarks.warnings.push_back(
            fmt::format("Some predicted classes are never the truth: {}. Check their spelling.", listed(strays, 10)));
    }
    append(classes, strays);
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
            refuse_if(given[label], "{}: {} is a second column for the class {}. Remove one.", table.file(),
                      in_quotes(table.names()[column.column]), in_quotes(classes[label]));
            given[label] = true;
            placements.push_back({column.column, label});
        }
    }
    if (placements.empty()) {
        return {};
    }
    const std::size_t lacking = position_of(given, false);
    if (lacking < classes.size() && classes.size() > 2) {
        throw_error("{} has no column {}. Give one for each of the classes {}, or check their spelling.", table.file(),
                    in_quotes((probabilities ? "prob_" : "score_") + classes[lacking]), listed(classes, 10));
    }
    std::vector<double> values(rows.size() * classes.size());
    const MutableRows out{values.data(), rows.size(), classes.size()};
    read_numbers(table, rows, std::move(placements), out);
    for (std::size_t row = 0; lacking < classes.size() && row < rows.size(); ++row) {
        out[row][lacking] = (probabilities ? 1 : 0) - out[row][1 - lacking];
    }
    return values;
}

}  // namespace

std::vector<std::string> header_hints(const PredictionFileOptions& options) {
    std::vector<std::string> hints{options.truth, options.prediction};
    for (const Dialect& dialect : dialects()) {
        append(hints, dialect.marks);
    }
    return hints;
}

PredictionFileOptions with_known_names(const Table& table, PredictionFileOptions options,
                                       std::vector<std::string>& notices) {
    std::vector<std::string> named = options.ignore;
    append(named, std::views::values(options.columns));
    named.insert(named.end(), {options.truth, options.prediction, options.group, options.weights, options.by});
    std::set<std::size_t> taken;
    for (const std::string& name : named) {
        take(table, name, taken);
    }
    for (const Dialect& dialect : dialects()) {
        const std::size_t before = taken.size();
        if (std::ranges::any_of(dialect.marks, [&](const std::string& name) { return table.find(name).has_value(); })) {
            apply_dialect(dialect, table, options, taken);
        }
        if (taken.size() > before) {
            notices.push_back("The columns are read as " + dialect.tool + " names them.");
        }
    }
    return options;
}

bool holds_fractions(const Table& table, std::size_t column) {
    const auto is_fraction = [](double value) { return std::isfinite(value) && value != std::floor(value); };
    return table.is_numeric(column) &&
           std::ranges::any_of(table.numbers(column, Table::Infinities::allow), is_fraction);
}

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
    const auto place_of = [&](const std::string& label) {
        return static_cast<double>(find_class(result.classes, label).value_or(0));
    };
    const std::vector<double> actual_places = mapped(truth.classes, place_of);
    const std::vector<double> predicted_places = mapped(predicted.levels, place_of);
    result.truth = mapped(truth.targets, [&](double label) { return actual_places[static_cast<std::size_t>(label)]; });
    result.prediction =
        mapped(predicted.codes, [&](Index code) { return code == Factor::gap ? undefined : predicted_places[code]; });
    result.scores = read_outputs(table, truth.rows, columns, result.classes, false);
    result.probabilities = read_outputs(table, truth.rows, columns, result.classes, true);
}

}  // namespace foldspan::io
