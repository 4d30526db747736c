#include "base/text.hpp"

#include <foldspan/error.hpp>
#include <foldspan/score.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace foldspan::study {
namespace {

void require_alike(const PredictionTable& first, const PredictionTable& other) {
    const auto fail = [&](const std::string& difference) {
        throw Error(fmt::format("the predictions {} and {} cannot be scored together: {}.",
                                in_quotes(first.source.name), in_quotes(other.source.name), difference));
    };
    if (first.classes != other.classes) {
        const auto words = [](const PredictionTable& table) {
            return table.classes.empty() ? "values" : "the classes " + listed(table.classes);
        };
        fail(fmt::format("one has {}, and the other {}. Give predictions of one target", words(first), words(other)));
    }
    const auto has = [](const PredictionTable& table) {
        return std::array{!table.repeat.empty(), !table.fold.empty(), !table.row.empty(), !table.group.empty()};
    };
    constexpr std::array names{"repeat", "fold", "row", "group"};
    for (std::size_t column = 0; column < names.size(); ++column) {
        if (has(first).at(column) != has(other).at(column)) {
            fail(fmt::format("only one has a column for the {}. Give it to both, or to neither", names.at(column)));
        }
    }
    if (first.plan && other.plan && first.plan != other.plan) {
        fail("they come from different plans. Use the same splits for all models");
    }
    if (!first.positive.empty() && !other.positive.empty() && first.positive != other.positive) {
        fail("their positive classes differ. Choose one with PredictionFileOptions::positive");
    }
}

/// Where only some tables have a column of numbers, the others' lines get NaN.
void join_numbers(const std::vector<PredictionTable>& tables, std::vector<double> PredictionTable::* column,
                  std::size_t width, PredictionTable& all) {
    if (std::ranges::all_of(tables, [&](const PredictionTable& table) { return (table.*column).empty(); })) {
        return;
    }
    for (const PredictionTable& table : tables) {
        const std::vector<double>& own = table.*column;
        (all.*column).insert((all.*column).end(), own.begin(), own.end());
        (all.*column).insert((all.*column).end(), own.empty() ? table.truth.size() * width : 0, undefined);
    }
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

PredictionTable join_predictions(const std::vector<PredictionTable>& tables) {
    if (tables.size() < 2) {
        return tables.empty() ? PredictionTable() : tables.front();
    }
    PredictionTable all{.classes = tables.front().classes, .source = tables.front().source};
    const auto append = [](auto& to, const auto& more) { to.insert(to.end(), more.begin(), more.end()); };
    std::vector<std::pair<std::size_t, decltype(all.place)>> places;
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
        all.plan = all.plan ? all.plan : table.plan;
        all.positive = all.positive.empty() ? table.positive : all.positive;
        if (&table != &tables.front()) {
            append(all.source.notices, table.source.notices);
            append(all.source.warnings, table.source.warnings);
        }
    }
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
