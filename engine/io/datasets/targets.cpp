#include "data/targets.hpp"
#include "base/matrix.hpp"
#include "base/text.hpp"
#include "io/datasets/outcomes.hpp"
#include "io/formats/limits.hpp"

#include <foldspan/metric.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace foldspan::io {
namespace {

/// Class codes are few, or run on evenly. Amounts are many and uneven, or thin out at both ends, or take wide steps.
bool may_be_amounts(const std::map<double, std::size_t>& counts, std::size_t rows) {
    const auto size = static_cast<double>(counts.size());
    const auto is_thin = [&](const auto& entry) { return 3 * entry.second * counts.size() < rows; };
    const double span = counts.rbegin()->first - counts.begin()->first + 1;
    return (size > 10 && (span > size || std::ranges::any_of(counts, is_thin))) ||
           (size >= 7 && is_thin(*counts.begin()) && is_thin(*counts.rbegin())) || (size >= 4 && span > 4 * size);
}

/// Whether whole numbers are classes or amounts. Unless it `tells`, it only calls for a stop, and only for a first.
Task task_of_numbers(std::span<const double> values, const std::string& name, Remarks& remarks, bool tells) {
    constexpr std::size_t few = 20;
    constexpr std::size_t worth_a_notice = 50;
    std::map<double, std::size_t> counts;
    for (const double value : values) {
        if (std::isnan(value)) {
            continue;
        }
        ++counts[value];
        if (value != std::floor(value) || counts.size() > worth_a_notice) {
            return Task::regression;
        }
    }
    const bool classes = counts.size() <= 2 || (counts.size() <= few && 2 * counts.size() <= values.size());
    const std::string finding = in_quotes(name) + " holds " + counted(counts.size(), "distinct whole number");
    if (classes && may_be_amounts(counts, values.size()) && (tells || !remarks.has_stops())) {
        remarks.report(Check::task,
                       finding +
                           ", which may be amounts or classes. Give ReadOptions::task = Task::regression or "
                           "ReadOptions::task = Task::classification.");
    }
    if (tells) {
        remarks.notices.push_back(fmt::format("{}, taken as {}; ReadOptions::task = Task::{} overrules that.", finding,
                                              classes ? "classes" : "amounts",
                                              classes ? "regression" : "classification"));
    }
    return classes ? Task::classification : Task::regression;
}

/// Reads the targets at these places as numbers. A frame gives some columns at a time, which spares a copy of them all.
void read_values(const Table& table, std::span<const std::size_t> columns, std::span<const Index> places,
                 Outcomes& outcomes) {
    const std::size_t together = table.frame() != nullptr ? 64 : places.size();
    for (std::size_t first = 0; first < places.size(); first += together) {
        const auto some = places.subspan(first, std::min(together, places.size() - first));
        Matrix values(outcomes.rows.size(), some.size());
        read_numbers(table, outcomes.rows,
                     mapped(some.size(), [&](std::size_t slot) { return Placement{columns[some[slot]], slot}; }),
                     values.mutable_view(), Table::Infinities::refuse,
                     " If the column holds classes, give ReadOptions::task = Task::classification.");
        for (std::size_t slot = 0; slot < some.size(); ++slot) {
            outcomes.several[some[slot]].values =
                mapped(values.rows(), [&](std::size_t row) { return values[row][slot]; });
        }
    }
}

void read_classes(const Table& table, std::span<const std::size_t> columns, bool is_guessed, Outcomes& outcomes,
                  Remarks& remarks) {
    const bool is_alone = columns.size() == 1;
    const std::string_view remedy =
        is_alone ? "Check that it is the column to predict." : "Leave it out of ReadOptions::targets.";
    std::vector<Factor> factors = read_factors(table, outcomes.rows, columns);
    for (std::size_t k = 0; k < columns.size(); ++k) {
        Target& target = outcomes.several[k];
        const std::size_t count = factors[k].levels.size();
        refuse_if(count > read_limits::classes || (count == 1 && !is_alone),
                  "{}: {} has {}; the limit is {}, and the least 2. {}", table.file(), in_quotes(target.name),
                  counted(count, "class", "classes"), read_limits::classes, remedy);
        if ((is_guessed || !is_alone) && count > 2 && count == outcomes.rows.size()) {
            throw_error("{}: every row has its own {}, such as {}, so there are no classes to learn. {}", table.file(),
                        in_quotes(target.name), in_quotes(factors[k].levels.front()),
                        is_alone && columns[k] == 0 ? transpose_hint : remedy);
        }
        unify_spelling(factors[k], target.name, remarks);
        target.values = mapped(factors[k].codes, [](Index code) { return code == Factor::gap ? undefined : code; });
        target.classes = std::move(factors[k].levels);
    }
}

/// Throws Error unless all targets seem to be of one task.
Task task_of_all(std::span<const Target> targets, Remarks& remarks) {
    // Of thousands, only the first few are worth a notice each.
    constexpr std::size_t most_told = 20;
    const std::vector<Task> tasks = mapped(targets.size(), [&](std::size_t k) {
        return targets[k].values.empty() ? Task::classification
                                         : task_of_numbers(targets[k].values, targets[k].name, remarks, k < most_told);
    });
    if (contains(tasks, Task::classification) && contains(tasks, Task::regression)) {
        throw_error(
            "ReadOptions::targets must be all values or all classes, but {} seems to hold values and {} classes. Give "
            "each kind a run of its own, or if all are amounts give ReadOptions::task = Task::regression.",
            in_quotes(targets[position_of(tasks, Task::regression)].name),
            in_quotes(targets[position_of(tasks, Task::classification)].name));
    }
    return tasks.front();
}

/// Leaves out the rows that have no target at all, and tells of the other gaps.
void settle_gaps(const Table& table, Outcomes& outcomes, Remarks& remarks) {
    std::vector<std::size_t> known(outcomes.rows.size());
    std::vector<std::string> with_gaps;
    for (const Target& target : outcomes.several) {
        const std::vector<Index> rows = data::known_rows(target);
        refuse_if(rows.empty(), "{}: no row has a value for {}. Fill it in, or leave it out of ReadOptions::targets.",
                  table.file(), in_quotes(target.name));
        std::ranges::for_each(rows, [&](Index row) { ++known[row]; });
        with_gaps.insert(with_gaps.end(), rows.size() < known.size() ? 1 : 0, target.name);
    }
    if (!with_gaps.empty()) {
        remarks.notices.push_back(
            fmt::format("Each target is evaluated on the rows that have it. Some lack {}.", listed(with_gaps, 8)));
    }
    const std::vector<Index> kept = indices_where(known.size(), [&](Index row) { return known[row] > 0; });
    if (kept.size() < known.size()) {
        remarks.notices.push_back(
            fmt::format("Left out {} with no target.", counted(known.size() - kept.size(), "row")));
        outcomes.rows = gather<Index>(outcomes.rows, kept);
        std::ranges::for_each(outcomes.several, [&](Target& own) { own.values = gather<double>(own.values, kept); });
    }
}

}  // namespace

void read_targets(const Table& table, std::span<const std::size_t> columns, std::span<const Census> census,
                  std::optional<Task> task, Outcomes& outcomes, Remarks& remarks) {
    const bool is_alone = columns.size() == 1;
    outcomes.several = mapped(columns, [&](std::size_t column) { return Target{table.names()[column]}; });
    const Grid& grid = table.grid();
    const auto holds_words = [&](Index k) {
        const bool is_declared = contains(grid.nominal, columns[k]) || contains(grid.textual, columns[k]);
        return is_declared || census[k].words > census[k].numbers || (is_alone && census[k].numbers == 0);
    };
    const auto holds_numbers = [&](Index k) {
        return task ? task == Task::regression : census.empty() || !holds_words(k);
    };
    read_values(table, columns, indices_where(columns.size(), holds_numbers), outcomes);
    const bool is_guessed = !task;
    if (is_guessed) {
        const auto is_empty = [](const Target& own) { return !own.values.empty() && data::known_rows(own).empty(); };
        task =
            std::ranges::any_of(outcomes.several, is_empty) ? Task::regression : task_of_all(outcomes.several, remarks);
    }
    outcomes.task = *task;
    if (outcomes.task == Task::classification) {
        read_classes(table, columns, is_guessed, outcomes, remarks);
    }
    Target stand_in;
    if (is_alone) {
        stand_in = std::move(outcomes.several.front());
        outcomes.several.clear();
    } else {
        settle_gaps(table, outcomes, remarks);
        stand_in = data::stand_in_for(outcomes.several);
    }
    outcomes.targets = std::move(stand_in.values);
    outcomes.classes = std::move(stand_in.classes);
}

}  // namespace foldspan::io
