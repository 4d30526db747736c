#include "base/text.hpp"
#include "data/observations.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"
#include "io/predictions/readers.hpp"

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

class Namer {
public:
    Namer(const Table& table, PredictionFileOptions& options) : table_(table), options_(options) {
        std::vector<std::string> named = options_.ignore;
        std::ranges::copy(std::views::values(options_.columns), std::back_inserter(named));
        named.insert(named.end(), {options_.truth, options_.prediction, options_.group});
        for (const std::string& name : named) {
            take(name);
        }
    }

    /// Whether it named any column.
    bool apply(const Dialect& dialect) {
        const std::size_t before = taken_.size();
        for (const auto& [ours, theirs] : dialect.names) {
            name(ours, theirs);
        }
        if (!table_.find(options_.truth) && options_.truth == "truth") {
            guess_truth(dialect);
        }
        if (const auto truth = table_.find(options_.truth);
            truth && (!table_.is_numeric(*truth) || !dialect.class_prefix.empty())) {
            const std::vector<std::string> labels = table_.labels(*truth);
            for (const std::string& label : std::set(labels.begin(), labels.end())) {
                name("prob_" + label, dialect.class_prefix + label);
            }
        }
        return taken_.size() > before;
    }

private:
    /// Whether the column exists, and had no part yet.
    bool take(const std::string& name) {
        const auto column = name.empty() ? std::nullopt : table_.find(name);
        return column && taken_.insert(*column).second;
    }

    void name(const std::string& ours, const std::string& theirs) {
        std::string* required = ours == "truth"        ? &options_.truth
                                : ours == "prediction" ? &options_.prediction
                                                       : nullptr;
        const bool is_named = required != nullptr ? *required != ours : options_.columns.contains(ours);
        // Beside wflow_id, tidymodels' column `model` holds only the kind of model.
        if (!is_named && (!table_.find(ours) || theirs == "wflow_id") && take(theirs)) {
            (required != nullptr ? *required : options_.columns[ours]) = theirs;
        }
    }

    /// tidymodels calls the truth as the data did, and begins nearly all of its own names with a point.
    void guess_truth(const Dialect& dialect) {
        std::vector<std::string> left;
        for (std::size_t column = table_.has_row_names() ? 1 : 0; column < table_.names().size(); ++column) {
            const std::string& name = table_.names()[column];
            if (!taken_.contains(column) && !name.starts_with('.') && name != "model" && name != "preproc") {
                left.push_back(name);
            }
        }
        if (dialect.class_prefix.starts_with('.') && left.size() == 1) {
            name("truth", left.front());
        }
    }

    const Table& table_;
    PredictionFileOptions& options_;
    std::set<std::size_t> taken_;
};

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
        throw_error(
            "{}: the predictions name over {} classes. If they are numbers, give PredictionFileOptions::task = "
            "Task::regression.",
            table.file(), read_limits::classes);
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
        throw_error("{}: the predictions ({}) share no class with the truth ({}). Spell them alike.", table.file(),
                    listed(strays, 5), listed(actual, 5));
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
                throw_error("{}: {} is a second column for the class {}. Remove one.", table.file(),
                            in_quotes(table.names()[column.column]), in_quotes(classes[label]));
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
        hints.insert(hints.end(), dialect.marks.begin(), dialect.marks.end());
    }
    return hints;
}

PredictionFileOptions with_known_names(const Table& table, PredictionFileOptions options,
                                       std::vector<std::string>& notices) {
    Namer namer(table, options);
    for (const Dialect& dialect : dialects()) {
        const auto is_there = [&](const std::string& name) { return table.find(name).has_value(); };
        if (std::ranges::any_of(dialect.marks, is_there) && namer.apply(dialect)) {
            notices.push_back("The columns are read as " + dialect.tool + " names them.");
        }
    }
    return options;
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
