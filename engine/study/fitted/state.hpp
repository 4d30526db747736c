#pragma once

#include "data/columns.hpp"
#include "models/guard/guard.hpp"

#include <foldspan/batch.hpp>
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
    bool text_labels = false;     ///< The caller gave the classes as text, although they may read as numbers.
    std::vector<double> means{};  ///< Of the training columns. They fill gaps for a model that accepts none.
    std::shared_ptr<const Fitted> predictor{};
    std::optional<models::Guard> guard{};
    /// Held while a model that is not thread-safe predicts.
    std::shared_ptr<std::mutex> turn = std::make_shared<std::mutex>();

    /// One for each of several targets. All else is then the first one's.
    std::vector<std::shared_ptr<const FittedState>> targets{};

    [[nodiscard]] std::size_t outputs() const { return output_width(output, summary.data.classes.size()); }
};

}  // namespace foldspan

namespace foldspan::study {

/// The state of a model of several targets.
FittedState joined_states(std::vector<FittedState> targets);

/// Fits each target of the data, on its own rows and with its own calibration rows, and joins the states.
FittedState fit_each_target(const Dataset& data, const FitOptions& options,
                            const std::function<FittedState(std::size_t, const Dataset&, const FitOptions&)>& fit);

/// Where one entry stands for several, it has the gravest of their flags.
inline int gravity_of(RowFlag flag) {
    return flag == RowFlag::unlike_training ? 2 : static_cast<int>(flag != RowFlag::none);
}

/// The predictions of several targets as one.
PredictedRows joined_predictions(std::vector<PredictedRows> targets);

/// The data, once it has passed the checks that shuffled folds need.
Dataset checked_for_fit(const Dataset& data);

/// The work of fit(), after those checks. With times, inner folds keep the gaps of the `plan` that validated the model.
/// `own_aim` is the function of the options' metric, if that is a caller's. The file will hold this many `targets`.
FittedState fit_state(const Dataset& data, const Model& model, const FitOptions& options, const PlanSummary& plan = {},
                      const Metric* own_aim = nullptr, std::size_t targets = 1);

/// The work of fit_leader(). If the main metric is among the caller's `metrics`, tuning aims at it.
FittedState leader_state(const Dataset& given, const std::vector<Model>& evaluated, const Result& result,
                         const FitOptions& options, std::span<const Metric> metrics);

/// The metric of this name, or the task's default. Throws Error if tuning on this data cannot aim at it.
Metric tuning_metric(const Dataset& data, const std::string& name);

/// What fit() needs for the data, and for each of the fits that it makes at once.
Footprint fit_footprint(const Dataset& data, const Model& model);

/// Shares out among the models that have work the time that comes before any fit.
void add_setup(Forecast& forecast, double seconds);

/// Adds the final fit of the slowest of its models to the forecast of a run.
void add_final_fit(Forecast& forecast, const Dataset& data, const std::vector<Model>& models,
                   const FitOptions& options);

/// Throws Error if the work needs more than `limit` bytes, unless that is 0.
void check_memory(const Footprint& footprint, std::size_t limit);

/// Throws Error unless these can be rows of the training data's columns; see FittedModel::predict().
void check_new_rows(const DataSummary& data, const MatrixView& rows, const FeatureColumns& columns);

/// The work of FittedModel::predict(), after those checks. If given, `compute` stands in for the state's predictor.
PredictedRows predict_rows(const FittedState& state, const MatrixView& rows, const Predictor& compute = {},
                           const std::stop_token& stop = {});

/// The first of equals leads, as in the report. Throws Error if no model has a score.
const ModelResult& leader_of(const Result& result);

}  // namespace foldspan::study
