#pragma once

#include "base/matrix.hpp"
#include "models/compose/conformal.hpp"

#include <foldspan/predict.hpp>

// From the predictions of an interval method's fits to intervals and sets.
//
// The predictions of one fit are a matrix with a row for each part of the recipe, which holds all that the part wrote.
namespace foldspan::models {

/// The conformity scores of each fit: one such list for values, or one for the rows of each class.
using IntervalScores = std::vector<std::vector<ConformityScores>>;

/// The scores of one fit for each list, from its predictions, which begin with those of `rows`.
std::vector<ConformityScores> score_held_out(const Labels& labels, std::span<const Index> rows, Rows predictions);

/// Fills `out` from each fit's predictions, which end with those of its rows. The first fit gives the prediction.
void write_intervals(const IntervalOptions& options, const IntervalScores& scores, std::span<const Matrix> predictions,
                     MutableRows out);

/// Warns where too few units calibrate for the level.
void warn_if_unbounded(double level, const IntervalScores& scores, Notes& notes);

}  // namespace foldspan::models
