#include "base/lists.hpp"
#include "io/formats/csv_writer.hpp"
#include "metrics/outputs.hpp"

#include <foldspan/csv.hpp>

#include <array>
#include <cmath>

namespace foldspan::io {
namespace {

/// A column's name, and what writes its cell of a row.
struct Column {
    std::string name;
    std::function<void(std::size_t row)> write;
};

void write_rows(CsvWriter& csv, const std::vector<Column>& columns, std::size_t rows) {
    for (std::size_t row = 0; row < rows; ++row) {
        for (const Column& column : columns) {
            column.write(row);
        }
        csv.end_row();
    }
}

/// The classes with | between them. Within a name, a backslash goes before | and before itself.
std::string set_text(const std::vector<std::string>& classes, std::span<const Index> set) {
    std::string text;
    for (const Index label : set) {
        text += text.empty() ? "" : "|";
        for (const char letter : classes.at(label)) {
            text += letter == '|' || letter == '\\' ? "\\" : "";
            text += letter;
        }
    }
    return text;
}

std::vector<Index> set_of(const Scored& scored, std::size_t row) {
    return indices_where(metrics::has_sets(scored.output) ? scored.classes : 0,
                         [&](Index label) { return scored.outputs[row][scored.classes + label] != 0; });
}

/// The file has the same columns of outputs for all models and problems, and each leaves empty those that it lacks.
struct SharedColumns {
    std::vector<std::string> classes;
    std::vector<Output> outputs;
};

std::vector<Column> held_out_columns(CsvWriter& csv, const SplitPredictions& split, const SharedColumns& shared) {
    const Observations& data = *split.observations;
    const Scored& scored = split.scored;
    const auto write_target = [&](double value) {
        data.classes.empty() ? csv.number(value) : csv.text(data.classes[static_cast<std::size_t>(value)]);
    };
    std::vector<Column> columns{
        {"model", [&](std::size_t) { csv.text(split.model); }},
        {"plan", [&](std::size_t) { csv.text(to_string(split.plan)); }},
        {"repeat", [&](std::size_t) { csv.count(split.repeat); }},
        {"fold", [&](std::size_t) { csv.count(split.fold); }},
        {"n_train", [&](std::size_t) { csv.count(split.train_rows); }},
        {"row", [&](std::size_t i) { csv.count(data.row_numbers[split.rows[i]]); }},
        {"group", [&](std::size_t i) { csv.text(data.groups.empty() ? "" : data.groups[data.units[split.rows[i]]]); }},
        {"truth", [&, write_target](std::size_t i) { write_target(scored.truth[i]); }},
        {"prediction", [&, write_target](std::size_t i) { write_target(scored.predicted[i]); }}};
    const auto add_output = [&](const std::string& name, std::size_t k, bool is_given) {
        columns.push_back({name, [&csv, &scored, k, is_given](std::size_t i) {
                               csv.number(is_given ? scored.outputs[i][k] : undefined);
                           }});
    };
    const auto add_classes = [&](const std::string& prefix, bool is_given) {
        for (const std::string& label : shared.classes) {
            const std::size_t k = position_of(data.classes, label);
            add_output(prefix + label, k, is_given && k < scored.classes);
        }
    };
    add_classes("score_", scored.output != Output::values);
    if (std::ranges::any_of(shared.outputs, metrics::has_probabilities)) {
        add_classes("prob_", metrics::has_probabilities(scored.output));
    }
    if (contains(shared.outputs, Output::quantiles)) {
        add_output("low", 1, scored.output == Output::quantiles);
        add_output("high", 2, scored.output == Output::quantiles);
    }
    // Where a plan tests only some rows, their rarer class may not be the data's, so the positive one is named.
    if ((split.problem.empty() ? scored.classes == 2 : scored.classes > 0) && split.plan != PlanKind::kfold &&
        split.plan != PlanKind::leave_one_out && split.plan != PlanKind::bootstrap) {
        columns.push_back(
            {"positive", [&](std::size_t) { csv.text(data.classes.size() == 2 ? data.classes[data.positive] : ""); }});
    }
    if (std::ranges::any_of(shared.outputs, metrics::has_sets)) {
        columns.push_back({"set", [&](std::size_t i) { csv.text(set_text(data.classes, set_of(scored, i))); }});
    }
    if (!split.problem.empty()) {
        columns.push_back({"problem", [&](std::size_t) { csv.text(split.problem); }});
    }
    if (!scored.weights.empty()) {
        columns.push_back({"sample_weight", [&](std::size_t i) { csv.number(scored.weights[i]); }});
    }
    return columns;
}

/// Adds one target's columns, whose names have `target` in them, to those before the id and those after it.
void add_target(CsvWriter& csv, const PredictedRows& own, const std::string& target, std::vector<Column>& before,
                std::vector<Column>& after) {
    if (own.classes.empty()) {
        before.push_back({"prediction" + target, [&](std::size_t i) { csv.number(own.prediction.at(i)); }});
        before.push_back({"low" + target, [&](std::size_t i) { csv.number(own.low.at(i)); }});
        before.push_back({"high" + target, [&](std::size_t i) { csv.number(own.high.at(i)); }});
        return;
    }
    const auto write_class = [&](std::size_t i) {
        const double label = own.prediction.at(i);
        csv.text(std::isnan(label) ? "" : own.classes.at(static_cast<std::size_t>(label)));
    };
    before.push_back({"prediction" + target, write_class});
    for (std::size_t k = 0; k < own.classes.size(); ++k) {
        after.push_back({(own.has_probabilities ? "prob" : "score") + target + "_" + own.classes[k],
                         [&, k](std::size_t i) { csv.number(own.scores.at(i * own.classes.size() + k)); }});
    }
    after.push_back({"set" + target, [&](std::size_t i) { csv.text(set_text(own.classes, own.sets.at(i))); }});
}

}  // namespace
}  // namespace foldspan::io

namespace foldspan {

std::function<void(const SplitPredictions&)> predictions_writer(std::ostream& out) {
    // The first split settles the columns, and the header goes out with it.
    return [&out, shared = std::make_shared<std::optional<io::SharedColumns>>()](const SplitPredictions& split) {
        const bool is_first = !shared->has_value();
        if (is_first) {
            const std::span<const std::string> classes =
                split.problem.empty() ? split.observations->classes : split.classes;
            *shared = io::SharedColumns{{classes.begin(), classes.end()}, {split.outputs.begin(), split.outputs.end()}};
        }
        io::CsvWriter csv(out);
        const std::vector<io::Column> columns = io::held_out_columns(csv, split, **shared);
        if (is_first) {
            csv.row(mapped(columns, &io::Column::name));
        }
        io::write_rows(csv, columns, split.rows.size());
    };
}

void write_predicted_rows(std::ostream& out, const NewRows& rows, const PredictedRows& predicted) {
    static constexpr std::array flags{"", "unlike-training", "missing-values"};
    io::CsvWriter csv(out);
    std::vector<io::Column> columns{
        {"row", [&](std::size_t i) { csv.count(rows.row_numbers.at(predicted.rows.at(i))); }}};
    std::vector<io::Column> after;
    for (const PredictedRows& own : predicted.targets.empty() ? std::span(&predicted, 1) : predicted.targets) {
        io::add_target(csv, own, predicted.targets.empty() ? "" : "_" + own.target, columns, after);
    }
    after.push_back(
        {"flag", [&](std::size_t i) { csv.text(flags.at(static_cast<std::size_t>(predicted.flags.at(i)))); }});
    after.push_back({"distance", [&](std::size_t i) { csv.number(predicted.distances.at(i)); }});
    const auto id_place = std::ssize(columns);
    append(columns, after);
    if (!rows.id_column.empty()) {
        const bool is_taken = contains(columns, rows.id_column, &io::Column::name);
        const auto write_id = [&](std::size_t i) { csv.text(rows.ids.at(predicted.rows.at(i))); };
        columns.insert(columns.begin() + id_place, {is_taken ? "id" : rows.id_column, write_id});
    }
    csv.row(mapped(columns, &io::Column::name));
    io::write_rows(csv, columns, predicted.prediction.size());
}

}  // namespace foldspan
