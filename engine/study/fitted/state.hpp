#pragma once

#include "data/columns.hpp"
#include "models/guard/guard.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/prepared.hpp>

#include <mutex>

namespace foldspan {

/// All of a FittedModel, and so all of a model file.
struct FittedState {
    FitSummary summary{};
    std::optional<FileLayout> layout{};
    Output output = Output::values;  ///< What `predictor` writes.
    CpuLevel cpu = CpuLevel::baseline;
    bool thread_safe = true;
    bool accepts_gaps = false;
    bool trained_on_gaps = false;
    bool interpolates = false;    ///< Gaps in a spectrum are filled from their neighbours, and not with the `means`.
    std::vector<double> means{};  ///< Of the training columns. They fill gaps for a model that accepts none.
    std::shared_ptr<const Fitted> predictor{};
    std::optional<models::Guard> guard{};
    /// Held while a model that is not thread-safe predicts.
    std::shared_ptr<std::mutex> turn = std::make_shared<std::mutex>();

    [[nodiscard]] std::size_t outputs() const { return output_width(output, summary.data.classes.size()); }
};

}  // namespace foldspan

namespace foldspan::study {

/// The data, once it has passed the checks that shuffled folds need.
Dataset checked_for_fit(const Dataset& data);

/// The work of fit(), after those checks. With times, inner folds keep the gaps of the `plan` that validated the model.
FittedState fit_state(const Dataset& data, const Model& model, const FitOptions& options, const PlanSummary& plan = {});

/// The metric of this name, or the task's default. Throws Error if tuning on this data cannot aim at it.
Metric tuning_metric(const Dataset& data, const std::string& name);

/// Throws Error if the work needs more than `limit` bytes, unless that is 0.
void check_memory(const Footprint& footprint, std::size_t limit);

/// Throws Error unless these can be rows of the training data's columns; see FittedModel::predict().
void check_new_rows(const DataSummary& data, const MatrixView& rows, const FeatureColumns& columns);

/// The work of FittedModel::predict(), after those checks. If given, `compute` stands in for the state's predictor.
PredictedRows predict_rows(const FittedState& state, const MatrixView& rows, const Predictor& compute = {});

}  // namespace foldspan::study
