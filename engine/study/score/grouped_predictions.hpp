#pragma once

#include "base/text.hpp"

#include <foldspan/score.hpp>

namespace foldspan::study {

struct ListedSplit {
    Index repeat = 0;  ///< With `fold`: as the table numbers them.
    Index fold = 0;
    std::vector<Index> rows{};  ///< Rising indices into the observations.
    std::optional<Index> train_rows{};
    /// For each model, its line for each of `rows`; none where it lacks this split.
    std::vector<std::vector<Index>> lines{};
};

/// The lines of a table of predictions, sorted into models, splits and rows.
struct GroupedPredictions {
    std::vector<std::string> models;  ///< In order of first appearance.
    std::vector<Output> outputs;
    std::vector<ListedSplit> splits;  ///< By repeat, then by fold.
    Observations observations;        ///< The rows that were ever tested.
    bool rows_known = true;           ///< Whether it is certain which lines of different repeats are one row.
};

/// Throws Error where lines contradict each other, and names them.
GroupedPredictions group_predictions(const PredictionTable& table);

/// The splits of each repeat.
std::vector<std::span<const ListedSplit>> by_repeat(std::span<const ListedSplit> splits);

/// The start of a message about a line.
std::string place_of(const PredictionTable& table, std::size_t line);

/// Throws Error about a line.
template <class... Values>
[[noreturn]] void refuse(const PredictionTable& table, std::size_t line, fmt::format_string<Values...> problem,
                         Values&&... values) {
    throw_error("{}: {}", place_of(table, line), fmt::format(problem, std::forward<Values>(values)...));
}

/// Throws Error unless the columns have equal lengths, and each line makes sense by itself.
void check_lines(const PredictionTable& table);

/// Names the models whose predicted classes run against their own scores, as when two columns are swapped.
std::vector<std::string> find_contradictions(const PredictionTable& table);

/// Which columns a line fills, besides the prediction.
Output output_of(const PredictionTable& table, std::size_t line);

/// Appends what the model wrote on this line.
void append_outputs(const PredictionTable& table, std::size_t line, Output output, std::vector<double>& outputs);

}  // namespace foldspan::study
