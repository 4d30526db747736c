#pragma once

#include "data/checks.hpp"
#include "metrics/model_outcomes.hpp"

#include <foldspan/model.hpp>

namespace foldspan::run {

/// The model as it will run on this data, under the same name: with `impute` in front if there are gaps that it
/// cannot take. Throws Error if the two do not suit each other.
Model adapt_to_data(const Dataset& data, const Model& model, data::Remarks& remarks);

/// The models, followed by that of any covariates alone, unless one has its name.
std::vector<Model> with_covariates_alone(const Dataset& data, std::vector<Model> models);

/// The model as it suits the training rows: its trees' bins, whether to scale, and unless a `metric` is named its aim.
Model suited_to(const Dataset& data, const Model& given, const std::string& metric, data::Remarks& remarks);

/// The data's own `count` rows, without those of a test or calibration set that follow them.
Training first_rows(Training all, std::size_t count);

/// Throws Error if this CPU lacks the level, or if one of the caller's metrics has no function.
void check_computable(CpuLevel level, std::span<const Metric> metrics = {});

/// Whether holding rows out would turn this baseline against them. Among classes of about equal size, the rows that
/// leave make their own class the smaller one, so that the baseline scores below chance and any model seems to beat it.
/// Folds too small to rank do the same to its AUC.
bool tips_baseline(const metrics::StudyInfo& study, const metrics::ModelDescription& model);

/// What to use then in place of `baseline`: it predicts the class shares of all rows, and keeps any prediction sets.
Model steady_baseline(const Model& baseline, const Observations& rows);

}  // namespace foldspan::run
