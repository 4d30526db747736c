#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

/// How predictions get intervals, or for classes sets. The guarantees assume that new rows are drawn as the training
/// rows were, so they fail under drift. With groups, they hold for a row of a new group.
enum class IntervalMethod {
    cv_plus,         ///< Covers at least about 2 level - 1, and in practice the level.
    jackknife_plus,  ///< CV+ with one fit for each unit. Covers at least 2 level - 1.
    split,           ///< Split conformal. Covers at least the level.
    quantile,        ///< The model's own quantiles; no guarantee.
    cqr,             ///< Conformalised quantile regression. Covers at least the level.
    none,            ///< Predictions alone.
    by_size,         ///< CV+. Where that would make a large model file, fit() takes fewer folds, or split.
};

struct IntervalOptions {
    double level = 0.95;
    IntervalMethod method = IntervalMethod::by_size;
    std::size_t folds = 10;           ///< For CV+.
    double calibration_share = 0.25;  ///< For split and cqr: the share of units kept out of the fit.
};

/// As on the command line: "cv+", "jackknife+", "split", "quantile", "cqr", "none" and "auto".
FOLDSPAN_API std::string_view to_string(IntervalMethod method);
/// An unknown name throws Error, which lists the valid ones.
FOLDSPAN_API IntervalMethod interval_method(std::string_view name);

/// The model, under the same name, with intervals for values and sets for classes. evaluate() then scores `pi_coverage`
/// and `pi_width`, or `set_coverage` and `set_size`. Where the units are too few for the level, an end is infinite, or
/// a class is in every set. Throws Error if the model has no quantile form where the method needs one.
FOLDSPAN_API Model with_prediction_intervals(const Model& model, const IntervalOptions& options = {});

struct PredictOptions {
    IntervalOptions intervals{};
    /// For split and cqr: rows to calibrate on, so that all of the data can train. They need the data's columns.
    std::optional<Dataset> calibration{};
    std::uint64_t seed = 0;
    std::string metric{};  ///< What tuning aims at. By default RMSE, accuracy, or for logistic models log loss.

    std::size_t threads = 0;  ///< 0 runs in the caller's TBB arena.
    std::size_t memory = 0;   ///< Bytes; work that needs more is refused. 0 means no bound.
    CpuLevel cpu_level = default_cpu_level();
    std::stop_token stop{};
    double guard_level = 0.99;  ///< The share of ordinary rows that the guard passes.
};

/// Why a prediction is not to be trusted.
enum class RowFlag {
    none,
    unlike_training,  ///< Its distance is over 1.
    missing_values,   ///< Some features are missing. If all are, or the whole spectrum is, there is no prediction.
};

/// One entry for each new row. What does not exist is NaN.
struct PredictedRows {
    std::vector<double> prediction{};  ///< A value, or an index into `classes`.
    std::vector<double> low{};         ///< With `high`: infinite where the units are too few for the level.
    std::vector<double> high{};
    std::vector<Choice> choices{};  ///< What tuning picked for the fit behind `prediction`.
    std::vector<std::string> warnings{};
    std::vector<RowFlag> flags{};
    std::vector<Index> rows{};  ///< Each entry's place among the new rows; after by_group(), its first row's.

    // For classes.
    std::vector<std::string> classes{};
    std::vector<double> scores{};    ///< Row-major, with a column for each class.
    bool has_probabilities = false;  ///< The scores are probabilities.
    /// The classes that cannot be ruled out at the level, rising. The predicted class is one of them. A set is empty
    /// with IntervalMethod::none, and for a row that has no prediction.
    std::vector<std::vector<Index>> sets{};

    /// How far each row lies from the training rows, as a share of the guard's limit. It is infinite for a flat
    /// spectrum, and for a new value in a category or in a column that never varied.
    std::vector<double> distances{};

    std::string target{};
    /// One for each of several targets. The members above are then the first one's, but for `warnings`, `flags` and
    /// `distances`, which are the worst of all.
    std::vector<PredictedRows> targets{};
};

/// Fits a model to `data` as fit() does, and predicts new rows with it.
FOLDSPAN_API PredictedRows predict(const Dataset& data, const Model& model, const MatrixView& new_rows,
                                   const PredictOptions& options = {});

/// One entry for each group, such as a sample's replicates, in order of first appearance. Predictions and scores are
/// averaged. An interval or a set holds what at least half of the group's own do, one flagged row flags its group, and
/// its distance is the largest.
FOLDSPAN_API PredictedRows by_group(const PredictedRows& predicted, const std::vector<std::string>& groups);

}  // namespace foldspan
