#include "study/score/grouped_predictions.hpp"

#include "base/matrix.hpp"
#include "base/text.hpp"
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

class Grouper {
public:
    explicit Grouper(const PredictionTable& table) : table_(table) {}

    GroupedPredictions run() && {
        sort_into_splits(find_models());
        if (table_.row.empty()) {
            number_rows();
        } else {
            row_of_line_ = table_.row;
        }
        for (ListedSplit& split : result_.splits) {
            align_models(split);
        }
        observe_rows();
        return std::move(result_);
    }

private:
    [[noreturn]] void refuse(std::size_t line, const std::string& problem) const {
        throw Error(place_of(table_, line) + ": " + problem);
    }

    [[nodiscard]] std::string where() const { return result_.splits.size() > 1 ? " in this repeat and fold" : ""; }

    [[nodiscard]] std::pair<std::string_view, double> facts_of(std::size_t line) const {
        return {table_.group.empty() ? std::string_view() : table_.group[line], table_.truth[line]};
    }

    std::vector<Index> find_models() {
        std::map<std::string_view, Index> numbers;
        std::vector<Index> model_of_line(table_.truth.size());
        const std::string_view only = table_.source.name.empty() ? "predictions" : std::string_view(table_.source.name);
        for (std::size_t line = 0; line < model_of_line.size(); ++line) {
            const std::string_view name = table_.model.empty() ? only : table_.model[line];
            const auto [entry, is_new] = numbers.try_emplace(name, static_cast<Index>(numbers.size()));
            const Output output = output_of(table_, line);
            if (is_new) {
                result_.models.emplace_back(name);
                result_.outputs.push_back(output);
            }
            if (numbers.size() > most_models) {
                refuse(line, fmt::format("there are more than {} models. Check the model column.", most_models));
            }
            if (const Output usual = result_.outputs[entry->second]; output != usual) {
                refuse(line, fmt::format("{} gives {} here, but {} on its first line. Fill the same columns on all.",
                                         in_quotes(name), describe(output), describe(usual)));
            }
            model_of_line[line] = entry->second;
        }
        return model_of_line;
    }

    void sort_into_splits(const std::vector<Index>& model_of_line) {
        std::map<std::pair<Index, Index>, ListedSplit> splits;
        for (Index line = 0; line < model_of_line.size(); ++line) {
            const std::pair key(table_.repeat.empty() ? 0 : table_.repeat[line],
                                table_.fold.empty() ? 0 : table_.fold[line]);
            ListedSplit& split = splits[key];
            if (split.lines.empty()) {
                split = {.repeat = key.first, .fold = key.second};
                split.train_rows = table_.train_rows.empty() ? std::optional<Index>() : table_.train_rows[line];
                split.lines.resize(result_.models.size());
            }
            split.lines[model_of_line[line]].push_back(line);
        }
        result_.splits = mapped(splits, [](auto& entry) { return std::move(entry.second); });
    }

    /// Without a row column, a model's n-th line in a split is the same row as another model's.
    void number_rows() {
        row_of_line_.resize(table_.truth.size());
        std::vector<std::vector<Index>> lines_by_repeat;
        for (const std::span<const ListedSplit> repeat : by_repeat(result_.splits)) {
            std::vector<Index>& lines = lines_by_repeat.emplace_back();
            for (const ListedSplit& split : repeat) {
                const std::vector<Index>& reference = split.lines[reference_model(split)];
                lines.insert(lines.end(), reference.begin(), reference.end());
            }
        }
        const bool one_test_set = table_.plan == PlanKind::test;
        const bool same_rows = one_test_set || sort_if_same_rows(lines_by_repeat);
        result_.rows_known = one_test_set || lines_by_repeat.size() == 1;
        Index next = 0;
        for (const std::vector<Index>& lines : lines_by_repeat) {
            next = same_rows ? 0 : next;
            for (const Index line : lines) {
                row_of_line_[line] = next++;
            }
        }
        for (const ListedSplit& split : result_.splits) {
            number_as_reference(split);
        }
    }

    /// Repeats of several folds with equal groups and targets are taken to cover the same rows.
    bool sort_if_same_rows(std::vector<std::vector<Index>>& lines_by_repeat) const {
        if (lines_by_repeat.size() == 1 || result_.splits.size() < 2 * lines_by_repeat.size()) {
            return false;
        }
        const auto facts = [&](Index line) { return facts_of(line); };
        for (std::vector<Index>& lines : lines_by_repeat) {
            std::ranges::stable_sort(lines, {}, facts);
        }
        return std::ranges::all_of(lines_by_repeat, [&](const std::vector<Index>& lines) {
            return std::ranges::equal(lines, lines_by_repeat.front(), {}, facts, facts);
        });
    }

    void number_as_reference(const ListedSplit& split) {
        const std::size_t first = reference_model(split);
        const std::vector<Index>& reference = split.lines[first];
        for (std::size_t model = first + 1; model < split.lines.size(); ++model) {
            const std::vector<Index>& lines = split.lines[model];
            if (!lines.empty() && lines.size() != reference.size()) {
                refuse(lines.front(), fmt::format("{} has {}{}, but {} has {}. Give all models the same rows.",
                                                  in_quotes(result_.models[model]), counted(lines.size(), "line"),
                                                  where(), in_quotes(result_.models[first]), reference.size()));
            }
            for (std::size_t i = 0; i < lines.size(); ++i) {
                row_of_line_[lines[i]] = row_of_line_[reference[i]];
            }
        }
    }

    /// Sorts each model's lines by row, and checks that all have the same rows, once each.
    void align_models(ListedSplit& split) const {
        const auto row = [&](Index line) { return row_of_line_[line]; };
        const std::size_t first = reference_model(split);
        for (std::size_t model = first; model < split.lines.size(); ++model) {
            std::vector<Index>& lines = split.lines[model];
            if (!std::ranges::is_sorted(lines, {}, row)) {
                std::ranges::stable_sort(lines, {}, row);
            }
            if (const auto twice = std::ranges::adjacent_find(lines, {}, row); twice != lines.end()) {
                refuse(twice[1], fmt::format("{} predicts this row a second time{}, after {}. Tell the two apart by a "
                                             "model, repeat or fold column, or remove one.",
                                             in_quotes(result_.models[model]), where(), place_of(table_, *twice)));
            }
            const std::vector<Index>& reference = split.lines[first];
            const auto [ours, theirs] = std::ranges::mismatch(lines, reference, {}, row, row);
            if (!lines.empty() && (ours != lines.end() || theirs != reference.end())) {
                const bool extra = theirs == reference.end() || (ours != lines.end() && row(*ours) < row(*theirs));
                refuse(extra ? *ours : *theirs,
                       fmt::format("{} does not predict this row{}. Give all models the same splits, or score them "
                                   "one by one.",
                                   in_quotes(result_.models[extra ? first : model]), where()));
            }
        }
    }

    void observe_rows() {
        std::vector<Index> numbers = row_of_line_;
        sort_distinct(numbers);
        const bool dense = numbers.back() == numbers.size() - 1;
        constexpr Index unseen = ~Index{0};
        std::vector<Index> first_line(numbers.size(), unseen);
        for (Index line = 0; line < row_of_line_.size(); ++line) {
            Index& row = row_of_line_[line];
            row = dense ? row : static_cast<Index>(std::ranges::lower_bound(numbers, row) - numbers.begin());
            first_line[row] = std::min(first_line[row], line);
            if (const Index earlier = first_line[row]; facts_of(line) != facts_of(earlier)) {
                const char* what = table_.truth[line] != table_.truth[earlier] ? "truth" : "group";
                const char* remedy = table_.row.empty()
                                         ? "List the rows in the same order each time, or add a row column."
                                         : "The row column must number the whole data, not each fold.";
                refuse(line, fmt::format("the {} differs from that of {}, though both are one row. {}", what,
                                         place_of(table_, earlier), remedy));
            }
        }
        for (ListedSplit& split : result_.splits) {
            split.rows = gather<Index>(row_of_line_, split.lines[reference_model(split)]);
        }
        result_.observations = observe_lines(first_line);
        result_.observations.row_numbers = std::move(numbers);
    }

    [[nodiscard]] Observations observe_lines(const std::vector<Index>& lines) const {
        const std::vector<double> truth = gather<double>(table_.truth, lines);
        const auto label_of = [&](double index) { return table_.classes[static_cast<std::size_t>(index)]; };
        Observations observations = table_.classes.empty()
                                        ? data::observe_values(truth)
                                        : data::observe_classes(mapped(truth, label_of), table_.classes);
        if (!table_.group.empty()) {
            data::set_groups(observations, gather<std::string>(table_.group, lines));
        }
        if (!table_.positive.empty()) {
            data::set_positive_class(observations, table_.positive);
        }
        return observations;
    }

    const PredictionTable& table_;
    GroupedPredictions result_;
    std::vector<Index> row_of_line_;
};

}  // namespace

GroupedPredictions group_predictions(const PredictionTable& table) {
    check_lines(table);
    return Grouper(table).run();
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
