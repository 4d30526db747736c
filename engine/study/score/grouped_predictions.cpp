#include "study/score/grouped_predictions.hpp"

#include "base/matrix.hpp"
#include "data/observations.hpp"

namespace foldspan::study {
namespace {

/// Far more than anyone compares; a column of row names under the heading `model` would make all pairs of them.
constexpr std::size_t most_models = 1000;

std::string_view describe(Output output) {
    constexpr std::array<std::string_view, 4> words{"only a prediction", "an interval", "scores", "probabilities"};
    return words.at(static_cast<std::size_t>(output));
}

/// The first model that has this split.
std::size_t reference_model(const ListedSplit& split) {
    return static_cast<std::size_t>(std::ranges::find_if_not(split.lines, &std::vector<Index>::empty) -
                                    split.lines.begin());
}

std::string_view where(const GroupedPredictions& grouped) {
    return grouped.splits.size() > 1 ? " in this repeat and fold" : "";
}

/// What all lines of one row have in common.
std::tuple<std::string_view, double, double, Index> facts_of(const PredictionTable& table, std::size_t line) {
    return {table.group.empty() ? std::string_view() : table.group[line], table.truth[line],
            table.weights.empty() ? 1 : table.weights[line], table.by.of_rows.empty() ? 0 : table.by.of_rows[line]};
}

/// The models, and their lines in each split.
GroupedPredictions sorted_lines(const PredictionTable& table) {
    GroupedPredictions grouped;
    std::map<std::string_view, std::size_t> numbers;
    std::map<std::pair<Index, Index>, ListedSplit> splits;
    const std::string_view only = table.source.name.empty() ? "predictions" : std::string_view(table.source.name);
    for (Index line = 0; line < table.truth.size(); ++line) {
        const std::string_view name = table.model.empty() ? only : table.model[line];
        const std::size_t model = numbers.try_emplace(name, numbers.size()).first->second;
        const Output output = output_of(table, line);
        if (model >= most_models) {
            refuse(table, line, "there are more than {} models. Check the model column.", most_models);
        } else if (model == grouped.models.size()) {
            grouped.models.emplace_back(name);
            grouped.outputs.push_back(output);
        } else if (output != grouped.outputs[model]) {
            refuse(table, line, "{} gives {} here, but {} on its first line. Fill the same columns on all.",
                   in_quotes(name), describe(output), describe(grouped.outputs[model]));
        }
        const ListedSplit blank{
            .repeat = table.repeat.empty() ? 0 : table.repeat[line],
            .fold = table.fold.empty() ? 0 : table.fold[line],
            .train_rows = table.train_rows.empty() ? std::optional<Index>() : table.train_rows[line]};
        auto& lines = splits.try_emplace({blank.repeat, blank.fold}, blank).first->second.lines;
        lines.resize(grouped.models.size());
        lines[model].push_back(line);
    }
    for (auto& [place, split] : splits) {
        grouped.splits.emplace_back(std::move(split)).lines.resize(grouped.models.size());
    }
    return grouped;
}

/// Repeats with equal groups and targets are taken to cover the same rows.
bool sort_if_same_rows(const PredictionTable& table, std::vector<std::vector<Index>>& lines_by_repeat) {
    const auto facts = [&](Index line) { return facts_of(table, line); };
    for (std::vector<Index>& lines : lines_by_repeat) {
        std::ranges::stable_sort(lines, {}, facts);
    }
    return std::ranges::all_of(lines_by_repeat, [&](const std::vector<Index>& lines) {
        return std::ranges::equal(lines, lines_by_repeat.front(), {}, facts, facts);
    });
}

/// The row of each line that a reference model has, for a table without a row column.
std::vector<Index> number_rows(const PredictionTable& table, GroupedPredictions& grouped) {
    std::vector<std::vector<Index>> lines_by_repeat;
    for (const std::span<const ListedSplit> repeat : by_repeat(grouped.splits)) {
        std::vector<Index>& lines = lines_by_repeat.emplace_back();
        for (const ListedSplit& split : repeat) {
            append(lines, split.lines[reference_model(split)]);
        }
    }
    const bool one_test_set = table.plan == PlanKind::test;
    grouped.rows_known = one_test_set || lines_by_repeat.size() == 1;
    const bool has_folds = grouped.splits.size() >= 2 * lines_by_repeat.size();
    const bool same_rows = grouped.rows_known || (has_folds && sort_if_same_rows(table, lines_by_repeat));
    std::vector<Index> row_of(table.truth.size());
    Index next = 0;
    for (const std::vector<Index>& lines : lines_by_repeat) {
        next = same_rows ? 0 : next;
        std::ranges::for_each(lines, [&](Index line) { row_of[line] = next++; });
    }
    return row_of;
}

/// Without a row column, a model's n-th line in a split is the same row as another model's.
void number_as_reference(const PredictionTable& table, const GroupedPredictions& grouped, std::vector<Index>& row_of) {
    for (const ListedSplit& split : grouped.splits) {
        const std::size_t first = reference_model(split);
        const std::vector<Index>& reference = split.lines[first];
        for (std::size_t model = first + 1; model < split.lines.size(); ++model) {
            const std::vector<Index>& lines = split.lines[model];
            if (!lines.empty() && lines.size() != reference.size()) {
                refuse(table, lines.front(), "{} has {}{}, but {} has {}. Give all models the same rows.",
                       in_quotes(grouped.models[model]), counted(lines.size(), "line"), where(grouped),
                       in_quotes(grouped.models[first]), reference.size());
            }
            for (std::size_t i = 0; i < lines.size(); ++i) {
                row_of[lines[i]] = row_of[reference[i]];
            }
        }
    }
}

/// Sorts each model's lines by row, and checks that all have the same rows, once each.
void align_models(const PredictionTable& table, const GroupedPredictions& grouped, std::span<const Index> row_of,
                  ListedSplit& split) {
    const auto row = [&](Index line) { return row_of[line]; };
    const std::size_t first = reference_model(split);
    for (std::size_t model = first; model < split.lines.size(); ++model) {
        std::vector<Index>& lines = split.lines[model];
        if (!std::ranges::is_sorted(lines, {}, row)) {
            std::ranges::stable_sort(lines, {}, row);
        }
        if (const auto twice = std::ranges::adjacent_find(lines, {}, row); twice != lines.end()) {
            refuse(table, twice[1],
                   "{} predicts this row a second time{}, after {}. Tell the two apart by a "
                   "model, repeat or fold column, or remove one.",
                   in_quotes(grouped.models[model]), where(grouped), place_of(table, *twice));
        }
        const std::vector<Index>& reference = split.lines[first];
        const auto [ours, theirs] = std::ranges::mismatch(lines, reference, {}, row, row);
        if (!lines.empty() && (ours != lines.end() || theirs != reference.end())) {
            const bool extra = theirs == reference.end() || (ours != lines.end() && row(*ours) < row(*theirs));
            refuse(table, extra ? *ours : *theirs,
                   "{} does not predict this row{}. Give all models the same splits, or score them one by one.",
                   in_quotes(grouped.models[extra ? first : model]), where(grouped));
        }
    }
}

/// The rows that the lines have. Afterwards `row_of` holds indices into these.
Observations observe_rows(const PredictionTable& table, std::vector<Index>& row_of) {
    std::vector<Index> numbers = row_of;
    sort_distinct(numbers);
    const bool dense = numbers.back() == numbers.size() - 1;
    constexpr Index unseen = ~Index{0};

    std::vector<Index> first_line(numbers.size(), unseen);
    for (Index line = 0; line < row_of.size(); ++line) {
        Index& row = row_of[line];
        row = dense ? row : static_cast<Index>(std::ranges::lower_bound(numbers, row) - numbers.begin());
        first_line[row] = std::min(first_line[row], line);
        if (const Index earlier = first_line[row]; facts_of(table, line) != facts_of(table, earlier)) {
            refuse(table, line, "the {} differs from that of {}, though both are one row. {}",
                   table.truth[line] != table.truth[earlier]         ? "truth"
                   : table.weights.empty() && table.by.names.empty() ? "group"
                                                                     : "group, weight or subgroup",
                   place_of(table, earlier),
                   table.row.empty() ? "List the rows in the same order each time, or add a row column."
                                     : "The row column must number the whole data, not each fold.");
        }
    }
    const std::vector<double> truth = gather<double>(table.truth, first_line);
    const auto label_of = [&](double index) { return table.classes[static_cast<std::size_t>(index)]; };
    Observations observations = table.classes.empty() ? data::observe_values(truth)
                                                      : data::observe_classes(mapped(truth, label_of), table.classes);
    if (!table.group.empty()) {
        data::set_groups(observations, gather<std::string>(table.group, first_line));
    }
    if (!table.positive.empty()) {
        data::set_positive_class(observations, table.positive);
    }
    data::set_weights(observations, gather<double>(table.weights, first_line));
    observations.by = data::subgroups_of(
        table.by.column, gather<std::string>(table.by.names, gather<Index>(table.by.of_rows, first_line)));
    observations.row_numbers = std::move(numbers);
    return observations;
}

}  // namespace

GroupedPredictions group_predictions(const PredictionTable& table) {
    check_lines(table);
    GroupedPredictions grouped = sorted_lines(table);
    std::vector<Index> row_of = table.row;
    if (row_of.empty()) {
        row_of = number_rows(table, grouped);
        number_as_reference(table, grouped, row_of);
    }
    for (ListedSplit& split : grouped.splits) {
        align_models(table, grouped, row_of, split);
    }
    grouped.observations = observe_rows(table, row_of);
    for (ListedSplit& split : grouped.splits) {
        split.rows = gather<Index>(row_of, split.lines[reference_model(split)]);
    }
    return grouped;
}

std::vector<std::span<const ListedSplit>> by_repeat(std::span<const ListedSplit> splits) {
    std::vector<std::span<const ListedSplit>> repeats;
    while (!splits.empty()) {
        const auto end = std::ranges::upper_bound(splits, splits.front().repeat, {}, &ListedSplit::repeat);
        repeats.emplace_back(splits.begin(), end);
        splits = splits.subspan(repeats.back().size());
    }
    return repeats;
}

}  // namespace foldspan::study
