#pragma once

#include <foldspan/model.hpp>
#include "metrics/model_outcomes.hpp"

namespace foldspan::run {

/// Whether holding rows out would turn this baseline against them. Among classes of about equal size, the rows that
/// leave make their own class the smaller one, so that the baseline scores below chance and any model seems to beat it.
/// Folds too small to rank do the same to its AUC.
bool tips_baseline(const metrics::StudyInfo& study, const metrics::ModelDescription& model);

/// What to use then in place of `baseline`: it predicts the class shares of all rows, and keeps any prediction sets.
Model steady_baseline(const Model& baseline, const DataSummary& data);

}  // namespace foldspan::run
