#pragma once

#include "base/matrix.hpp"

#include <foldspan/predict.hpp>

// From the predictions of an interval method's fits to intervals and sets.
//
// The predictions of one fit are a matrix with a row for each part of the recipe, which holds all that the part wrote.

namespace foldspan::models {

/// How far one fit's predictions lay from rows that it had not seen. Each unit counts once, however many rows it has.
struct ConformityScores {
    std::vector<double> sizes{};     ///< Rising.
    std::vector<double> weights{0};  ///< The total weight of the first 0, 1, 2 ... sizes.
    std::size_t units = 0;
    double squares = 0;  ///< Of the units' weights. It is not saved.
};

/// From each row's distance, unit and any weight.
ConformityScores conformity_scores(std::span<const double> sizes, std::span<const Index> units,
                                   std::span<const double> weights = {});

/// Scales sampling weights so that a new unit weighs 1. One that is drawn by its weight has more than their mean.
void scale_weights(std::span<ConformityScores> fits);

/// The fewest units that give an interval of this level an end.
std::size_t units_needed(double level);

/// Among all `offsets[fit] + size`, the least value with a weight of level x (units + 1) at or below it; infinite if
/// there is none. No unit belongs to two fits. It reads a few sizes of each fit, not all.
double conformal_bound(std::span<const ConformityScores> fits, std::span<const double> offsets, double level);

/// Where one fit alone has scores, leaves it only the one that is its bound at this level.
void keep_only_bound(std::span<ConformityScores> fits, double level);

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
