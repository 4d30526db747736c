#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

/// How a regression model's predictions get intervals. With groups, the guarantees hold for a row of a new group.
enum class IntervalMethod {
    cv_plus,         ///< Covers at least about 2 level - 1, and in practice the level.
    jackknife_plus,  ///< CV+ with one fit for each unit. Covers at least 2 level - 1.
    split,           ///< Split conformal. Covers at least the level.
    quantile,        ///< The model's own quantiles; no guarantee.
    cqr,             ///< Conformalised quantile regression. Covers at least the level.
};

struct IntervalOptions {
    double level = 0.95;
    IntervalMethod method = IntervalMethod::cv_plus;
    std::size_t folds = 10;           ///< For CV+.
    double calibration_share = 0.25;  ///< For split and cqr: the share of units kept out of the fit.
};

/// As on the command line: "cv+", "jackknife+", "split", "quantile" and "cqr".
FOLDSPAN_API std::string_view to_string(IntervalMethod method);
/// An unknown name throws Error, which lists the valid ones.
FOLDSPAN_API IntervalMethod interval_method(std::string_view name);

/// The regression model, under the same name, with Output::quantiles: evaluate() then scores `pi_coverage` and
/// `pi_width` too. An end is infinite where the units are too few for the level. Throws Error if the model does not
/// regress, or has no quantile form where the method needs one.
FOLDSPAN_API Model with_prediction_intervals(const Model& model, const IntervalOptions& options = {});

struct PredictOptions {
    IntervalOptions intervals{};
    /// For split and cqr: rows to calibrate on, so that all of the data can train. They need the data's columns.
    std::optional<Dataset> calibration{};
    std::uint64_t seed = 0;
    std::string metric{};  ///< What tuning aims at; RMSE by default.

    std::size_t threads = 0;  ///< 0 runs in the caller's TBB arena.
    std::size_t memory = 0;   ///< Bytes; work that needs more is refused. 0 means no bound.
    CpuLevel cpu_level = default_cpu_level();
    std::stop_token stop{};
};

/// One entry for each new row.
struct PredictedRows {
    std::vector<double> prediction{};
    std::vector<double> low{};  ///< With `high`: infinite where the units are too few for the level.
    std::vector<double> high{};
    std::vector<Choice> choices{};  ///< What tuning picked for the fit behind `prediction`.
    std::vector<std::string> warnings{};
};

/// Fits a regression model to `data`, and predicts new rows with intervals. If the data has times, inner folds follow
/// them. A fit that fails throws Error.
FOLDSPAN_API PredictedRows predict(const Dataset& data, const Model& model, const MatrixView& new_rows,
                                   const PredictOptions& options = {});

}  // namespace foldspan
