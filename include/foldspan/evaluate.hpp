#pragma once

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>
#include <foldspan/result.hpp>

#include <filesystem>

namespace foldspan {

struct Progress {
    std::size_t done = 0;  ///< Fits, of all models.
    std::size_t total = 0;
    double seconds_left = 0;     ///< For the kinds of work that have been timed, each at its own pace.
    bool lower_bound = false;    ///< Some kind of work is still to be timed.
    std::size_t inner_fits = 0;  ///< Those of tuning so far, in this process. They move while `done` waits for a split.
};

/// The held-out predictions of one model on one split. Borrowed for the callback.
struct SplitPredictions {
    std::string_view model{};
    PlanKind plan = PlanKind::kfold;
    std::size_t repeat = 0;
    std::size_t fold = 0;
    std::size_t train_rows = 0;  ///< Counting copies.
    std::span<const Index> rows{};
    const Observations* observations = nullptr;  ///< What `rows` index; a test set's rows follow the data's.
    Scored scored{};
    std::span<const Output> outputs{};       ///< What each model of the run writes.
    std::string_view problem{};              ///< The target or the window, in a run of several.
    std::span<const std::string> classes{};  ///< Those of all problems.
};

struct Options {
    Statistics statistics{};
    std::vector<Metric> metrics{};  ///< Added to the built-in ones, and averaged over splits.
    std::size_t permutations = 0;
    bool train_scores = false;

    std::size_t threads = 0;  ///< 0 runs in the caller's TBB arena.
    std::size_t memory = 0;   ///< Bytes; bounds the work in flight. 0 means no bound.
    CpuLevel cpu_level = default_cpu_level();
    std::filesystem::path checkpoint{};  ///< A folder for the journal.

    /// Neither callback overlaps with itself. Predictions come model by model, in the order of the splits.
    std::function<void(const Progress&)> on_progress{};
    std::function<void(const SplitPredictions&)> on_predictions{};
    std::stop_token stop{};

    /// These add ModelResult::explanation and ModelResult::learning_curve to every model but the baseline.
    bool explain = false;
    bool learning_curve = false;
    /// The models are evaluated on each of these sets of columns by itself; see windows() and Result::problems.
    std::vector<ColumnSet> scan{};
    /// For the bootstrap: adds MetricResult::apparent and MetricResult::optimism_corrected, and train scores.
    bool optimism = false;
};

/// Fits and scores every model on every split of the plan.
///
/// Throws Error for bad input, before any long work, and Stopped on request. A fit that throws is counted in its
/// model's result, and the rest go on.
FOLDSPAN_API Result evaluate(const Dataset& data, const std::vector<Model>& models, const Plan& plan = KFold{},
                             const Options& options = {});

}  // namespace foldspan
