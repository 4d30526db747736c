#include "data/observations.hpp"
#include "study/score/grouped_predictions.hpp"

#include <array>
#include <cmath>
#include <map>
#include <set>

namespace foldspan::study {
namespace {

std::span<const double> cells(const PredictionTable& table, const std::vector<double>& columns, std::size_t line) {
    const std::size_t width = table.classes.size();
    return columns.empty() ? std::span<const double>() : std::span(columns).subspan(line * width, width);
}

bool is_filled(std::span<const double> values) {
    return std::ranges::any_of(values, [](double value) { return !std::isnan(value); });
}

/// The line's scores or probabilities. Empty for any other `output`.
std::span<const double> class_cells(const PredictionTable& table, std::size_t line, Output output) {
    const auto values = cells(table, output == Output::scores ? table.scores : table.probabilities, line);
    return values.first(output >= Output::scores ? values.size() : 0);
}

void check_shape(const PredictionTable& table) {
    const std::size_t lines = table.truth.size();
    refuse_if(lines == 0 || lines > std::numeric_limits<Index>::max(),
              "there are {} predictions to score. Give from 1 to {}.", lines, std::numeric_limits<Index>::max());
    const auto require = [&](std::size_t size, std::string_view column, std::size_t per_line, bool optional = true) {
        refuse_if(size != lines * per_line && (size > 0 || !optional),
                  "the column '{}' has {}, but should have {} for {} and this task.", column,
                  counted(size, "entry", "entries"), lines * per_line, counted(lines, "line"));
    };
    const std::size_t classes = table.classes.size();
    require(table.prediction.size(), "prediction", 1, false);
    require(table.scores.size(), "scores", classes);
    require(table.probabilities.size(), "probabilities", classes);
    require(table.low.size(), "low", classes == 0 ? 1 : 0, table.high.empty());
    require(table.high.size(), "high", classes == 0 ? 1 : 0, table.low.empty());
    require(table.model.size(), "model", 1);
    require(table.repeat.size(), "repeat", 1);
    require(table.fold.size(), "fold", 1);
    require(table.train_rows.size(), "train_rows", 1);
    require(table.row.size(), "row", 1);
    require(table.group.size(), "group", 1);
    require(table.weights.size(), "weights", 1);
    require(table.by.of_rows.size(), "by", 1, table.by.names.empty());
    refuse_if(most_of(table.by.of_rows, [](Index code) { return code + std::size_t{1}; }) > table.by.names.size(),
              "a line's subgroup has no name. Give an index into Subgroups::names.");
    refuse_if(std::set(table.classes.begin(), table.classes.end()).size() != classes,
              "a class is listed twice among {}. List each once.", listed(table.classes));
}

void check_value(const PredictionTable& table, std::size_t line, std::string_view what, double value) {
    if (!std::isfinite(value)) {
        refuse(table, line, "the {} is {}. Give a finite one, or leave the line out.", what,
               std::isnan(value) ? "missing" : "infinite");
    }
    const std::size_t classes = table.classes.size();
    if (classes > 0 && (value < 0 || value >= static_cast<double>(classes) || value != std::floor(value))) {
        refuse(table, line, "the {} is {}. Give a class's index, from 0 to {}.", what, value, classes - 1);
    }
}

void check_outputs(const PredictionTable& table, std::size_t line) {
    const Output output = output_of(table, line);
    if (output == Output::quantiles &&
        (table.low[line] > table.high[line] || std::isnan(table.high[line] - table.low[line]))) {
        refuse(table, line, "the interval runs from {} to {}. Give both ends, the low one first.", table.low[line],
               table.high[line]);
    }
    const auto values = class_cells(table, line, output);
    for (std::size_t label = 0; label < values.size(); ++label) {
        if (!std::isfinite(values[label])) {
            refuse(table, line, "class {} has no finite {}. Give one for every class, or for none.",
                   in_quotes(table.classes[label]), output == Output::scores ? "score" : "probability");
        }
    }
    // Room for probabilities that were rounded to two places.
    const double slack = std::min(0.0051 * static_cast<double>(values.size()), 0.1);
    const double sum = sum_over(values, std::identity());
    if (output == Output::probabilities && (std::ranges::min(values) < 0 || std::abs(sum - 1) > slack)) {
        refuse(table, line,
               "the probabilities sum to {:.6g}, and the least is {:.6g}. They must lie in [0, 1] and sum to 1; other "
               "scores belong in score_<class> columns.",
               sum, std::ranges::min(values));
    }
}

/// One model's score for one class, on the lines that predict the class and on the others.
struct ScoreSums {
    std::array<double, 2> scores{};
    std::array<double, 2> lines{};
    double overruled = 0;  ///< The lines that predict the class, though another has a higher score.

    /// A threshold other than the highest score still predicts a class where its score is higher than elsewhere.
    [[nodiscard]] bool contradict() const {
        return 2 * overruled > lines[1] && (lines[0] == 0 || scores[1] / lines[1] < scores[0] / lines[0]);
    }
};

void require_alike(const PredictionTable& first, const PredictionTable& other) {
    const auto require = [&](bool are_alike, const std::string& difference) {
        refuse_if(!are_alike, "the predictions {} and {} cannot be scored together: {}.", in_quotes(first.source.name),
                  in_quotes(other.source.name), difference);
    };
    const auto words = [](const PredictionTable& table) {
        return table.classes.empty() ? "values" : "the classes " + listed(table.classes);
    };
    require(first.classes == other.classes,
            fmt::format("one has {}, and the other {}. Give predictions of one target", words(first), words(other)));
    const auto require_in_both = [&](auto column, std::string_view name) {
        require((first.*column).empty() == (other.*column).empty(),
                fmt::format("only one has a column for the {}. Give it to both, or to neither", name));
    };
    require_in_both(&PredictionTable::repeat, "repeat");
    require_in_both(&PredictionTable::fold, "fold");
    require_in_both(&PredictionTable::row, "row");
    require_in_both(&PredictionTable::group, "group");
    require_in_both(&PredictionTable::weights, "weights");
    require(first.by.names.empty() == other.by.names.empty(),
            "only one has subgroups. Give them to both, or to neither");
    require(!first.plan || !other.plan || first.plan == other.plan,
            "they come from different plans. Use the same splits for all models");
    require(first.positive.empty() || other.positive.empty() || first.positive == other.positive,
            "their positive classes differ. Choose one with PredictionFileOptions::positive");
}

/// Where only some tables have a column of numbers, the others' lines get NaN.
void join_numbers(const std::vector<PredictionTable>& tables, std::vector<double> PredictionTable::* column,
                  std::size_t width, PredictionTable& all) {
    if (std::ranges::all_of(tables, [&](const PredictionTable& table) { return (table.*column).empty(); })) {
        return;
    }
    for (const PredictionTable& table : tables) {
        const std::vector<double>& own = table.*column;
        append(all.*column, own);
        (all.*column).insert((all.*column).end(), own.empty() ? table.truth.size() * width : 0, undefined);
    }
}

}  // namespace

std::vector<std::string> find_contradictions(const PredictionTable& table) {
    std::map<std::string_view, std::vector<ScoreSums>> by_model;
    for (std::size_t line = 0; !table.classes.empty() && line < table.truth.size(); ++line) {
        const auto scores = class_cells(table, line, output_of(table, line));
        if (scores.empty()) {
            continue;
        }
        std::vector<ScoreSums>& sums = by_model[table.model.empty() ? std::string_view() : table.model[line]];
        sums.resize(scores.size());
        const auto predicted = static_cast<std::size_t>(table.prediction[line]);
        for (std::size_t label = 0; label < scores.size(); ++label) {
            sums[label].scores[label == predicted ? 1 : 0] += scores[label];
            ++sums[label].lines[label == predicted ? 1 : 0];
        }
        sums[predicted].overruled += scores[predicted] < std::ranges::max(scores) ? 1 : 0;
    }
    std::vector<std::string> warnings;
    for (const auto& [model, sums] : by_model) {
        const std::vector<Index> wrong =
            indices_where(sums.size(), [&](Index label) { return sums[label].contradict(); });
        const std::vector<std::string> classes =
            mapped(wrong, [&](Index label) { return in_quotes(table.classes[label]); });
        if (!classes.empty()) {
            warnings.push_back(fmt::format(
                "The predictions{} contradict the probabilities or scores: they name {} where that class "
                "scores low. AUC and the like are then wrong. Check whether the classes' columns are swapped.",
                model.empty() ? "" : " of " + in_quotes(model), listed(classes, 6)));
        }
    }
    return warnings;
}

std::string place_of(const PredictionTable& table, std::size_t line) {
    return table.place ? table.place(line) : fmt::format("line {} (from 0)", line);
}

void check_lines(const PredictionTable& table) {
    check_shape(table);
    data::check_weights(table.weights, [&](std::size_t line) { return place_of(table, line); });
    for (std::size_t line = 0; line < table.truth.size(); ++line) {
        check_value(table, line, "truth", table.truth[line]);
        check_value(table, line, "prediction", table.prediction[line]);
        check_outputs(table, line);
    }
}

Output output_of(const PredictionTable& table, std::size_t line) {
    if (is_filled(cells(table, table.probabilities, line))) {
        return Output::probabilities;
    }
    if (is_filled(cells(table, table.scores, line))) {
        return Output::scores;
    }
    const bool has_ends = !table.low.empty() && !(std::isnan(table.low[line]) && std::isnan(table.high[line]));
    return has_ends ? Output::quantiles : Output::values;
}

void append_outputs(const PredictionTable& table, std::size_t line, Output output, std::vector<double>& outputs) {
    if (output == Output::values) {
        outputs.push_back(table.prediction[line]);
    } else if (output == Output::quantiles) {
        outputs.insert(outputs.end(), {table.prediction[line], table.low[line], table.high[line]});
    } else {
        append(outputs, class_cells(table, line, output));
    }
}

}  // namespace foldspan::study

namespace foldspan {

PredictionTable join_predictions(const std::vector<PredictionTable>& tables) {
    if (tables.size() < 2) {
        return tables.empty() ? PredictionTable() : tables.front();
    }
    PredictionTable all{.classes = tables.front().classes, .source = tables.front().source};
    std::vector<std::pair<std::size_t, decltype(all.place)>> places;
    std::vector<std::string> subgroups;
    for (const PredictionTable& table : tables) {
        study::require_alike(tables.front(), table);
        places.emplace_back(all.truth.size(), table.place);
        append(all.truth, table.truth);
        append(all.prediction, table.prediction);
        append(all.model, table.model.empty() ? std::vector(table.truth.size(), table.source.name) : table.model);
        append(all.repeat, table.repeat);
        append(all.fold, table.fold);
        append(all.train_rows, table.train_rows);
        append(all.row, table.row);
        append(all.group, table.group);
        append(all.weights, table.weights);
        append(subgroups, data::values_of(table.by, table.truth.size()));
        all.plan = all.plan ? all.plan : table.plan;
        all.positive = all.positive.empty() ? table.positive : all.positive;
        if (&table != &tables.front()) {
            append(all.source.notices, table.source.notices);
            append(all.source.warnings, table.source.warnings);
        }
    }
    all.by = tables.front().by.names.empty() ? Subgroups() : data::subgroups_of(tables.front().by.column, subgroups);
    all.train_rows.resize(all.train_rows.size() == all.truth.size() ? all.truth.size() : 0);
    study::join_numbers(tables, &PredictionTable::scores, all.classes.size(), all);
    study::join_numbers(tables, &PredictionTable::probabilities, all.classes.size(), all);
    study::join_numbers(tables, &PredictionTable::low, 1, all);
    study::join_numbers(tables, &PredictionTable::high, 1, all);
    all.place = [places](std::size_t line) {
        const auto& [first, place] =
            *(std::ranges::upper_bound(places, line, {}, [](const auto& one) { return one.first; }) - 1);
        return place ? place(line - first) : fmt::format("line {}", line);
    };
    return all;
}

}  // namespace foldspan
