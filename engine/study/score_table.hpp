#pragma once

#include "data/checks.hpp"

#include <foldspan/compare.hpp>

// The checks of scores that are compared across data sets.

namespace foldspan::study {

inline constexpr std::string_view on_folds =
    "The rows look like folds of one data set. Folds share their training rows, so these tests would find "
    "differences that are not there. Give the predictions to 'foldspan score' instead.";

/// Whether a name is like Fold1 or "split 2".
bool names_fold(const std::string& name);

/// Reports a column that is on another scale than the others, and scores that may be losses unless that is known.
void check_scores(const ScoreTable& table, bool knows_direction, data::Remarks& remarks);

/// As scores_of(), but results that are not independent, or were made by different plans, are reported to `remarks`.
ScoreTable checked_scores_of(const std::vector<Result>& results, const std::string& metric, data::Remarks& remarks);

}  // namespace foldspan::study
