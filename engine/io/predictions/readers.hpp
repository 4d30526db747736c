#pragma once

#include "io/datasets/outcomes.hpp"

#include <foldspan/compare.hpp>
#include <foldspan/score.hpp>

namespace foldspan::io {

/// Names that tell the header of a file of predictions from its first line of data.
std::vector<std::string> header_hints(const PredictionFileOptions& options);

/// `options`, with the columns filled in that the file names as caret, tidymodels or mlr3 would. What the caller has
/// named stays, and so do columns that have foldspan's own names.
PredictionFileOptions with_known_names(const Table& table, PredictionFileOptions options,
                                       std::vector<std::string>& notices);

/// Whether a column holds only numbers, and some that are not whole.
bool holds_fractions(const Table& table, std::size_t column);

/// A column named score_<class> or prob_<class>.
struct ClassColumn {
    std::size_t column = 0;
    std::string label;
    bool probability = false;
};

/// What a column of this name says about a class; empty unless it is score_<class> or prob_<class>.
std::optional<ClassColumn> class_column(const std::string& name, std::size_t column);

/// Fills the classes, truth, prediction, scores and probabilities of `result`. The classes are all that the truth,
/// the predictions or the names of `columns` mention. Of two classes, one column is enough.
void read_classes(const Table& table, const Outcomes& truth, std::size_t prediction,
                  std::span<const ClassColumn> columns, PredictionTable& result, Remarks& remarks);

/// What read_predictions() makes of its table.
PredictionTable predictions_in(const Table& table, const PredictionFileOptions& options);

/// What read_scores() makes of its table.
ScoreTable scores_in(const Table& table, const FileFormat& format, const std::vector<std::string>& ignore);

}  // namespace foldspan::io
