#pragma once

#include <foldspan/evaluate.hpp>

namespace foldspan {

/// One of `count` parts of a run. Each takes every count-th split of every model, so all cost about the same.
struct Shard {
    std::size_t index = 0;  ///< From 0.
    std::size_t count = 1;
};

/// Computes what `options.checkpoint` still lacks of one shard. Shards may share that folder.
///
/// With `options.on_predictions` set, all predictions are stored for merge(); the callback itself is not called.
/// Throws as evaluate() does.
FOLDSPAN_API RunFacts evaluate_shard(const Dataset& data, const std::vector<Model>& models, const Plan& plan,
                                     const Options& options, Shard shard);

struct MergeOptions {
    std::size_t threads = 0;  ///< 0 runs in the caller's TBB arena.
    std::function<void(const SplitPredictions&)> on_predictions{};
    std::stop_token stop{};
    /// The run's Options::metrics, whose functions no checkpoint can hold. Without them, whatever resamples their rows
    /// is left out with a warning: their intervals on one test set, and the winner's correction by one of them.
    std::vector<Metric> metrics{};
};

/// What evaluate() would have returned, from the checkpoints of all shards. It needs no data and changes no file.
/// Throws Error if shards are missing or unfinished, or belong to different runs.
FOLDSPAN_API Result merge(const std::vector<std::filesystem::path>& checkpoints, const MergeOptions& options = {});

struct ModelForecast {
    std::string name{};
    std::size_t fits = 0;      ///< Still to do. A tuned model's inner fits are part of one.
    std::size_t reused = 0;    ///< Fits that the checkpoint holds already.
    double seconds = 0;        ///< On all threads, shared work included.
    bool lower_bound = false;  ///< Its trial was cut short, so it will take longer than `seconds`.
};

struct Forecast {
    std::vector<ModelForecast> models{};
    std::size_t threads = 0;
    std::size_t memory = 0;              ///< Bytes at the peak, the data included.
    std::size_t least_memory = 0;        ///< The same with one fit at a time.
    std::vector<std::string> notices{};  ///< With `warnings`: what the run would say of the data and the plan.
    std::vector<std::string> warnings{};
};

/// Estimates what a run, or one shard of it, would cost. It writes nothing. Each model's trial is asked to stop within
/// ten seconds; a model that ignores Context::stop can take longer. Throws as evaluate() does.
FOLDSPAN_API Forecast forecast(const Dataset& data, const std::vector<Model>& models, const Plan& plan = KFold{},
                               const Options& options = {}, Shard shard = {});

}  // namespace foldspan
