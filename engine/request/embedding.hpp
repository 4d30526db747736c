#pragma once

#include "request/resolve.hpp"

// What the Python package needs of the library beyond its public API.

namespace foldspan::request {

/// Counts work that another process did for the fit under way on this thread.
FOLDSPAN_API void charge_seconds(double seconds);

FOLDSPAN_API bool ignores_features(const Model& model);

/// Whether a built-in metric goes by this name.
FOLDSPAN_API bool is_metric(std::string_view name);

/// The models that fit_leader() may fit.
FOLDSPAN_API std::vector<std::string> leader_names(const Result& result);

/// As fit_leader(), but tuning can aim at one of the caller's `metrics`.
FOLDSPAN_API FittedModel fit_leader(const Dataset& data, const std::vector<Model>& models, const Result& result,
                                    const FitOptions& options, std::span<const Metric> metrics);

/// The model, whose file then says that the caller gave the classes as text, although they may read as numbers.
FOLDSPAN_API FittedModel with_text_labels(const FittedModel& model);
FOLDSPAN_API bool has_text_labels(const FittedModel& model);

/// As FittedModel::predict(), but it can be stopped.
FOLDSPAN_API PredictedRows predict_rows(const FittedModel& model, const MatrixView& rows, const std::stop_token& stop);

/// The folds of each repeat, as a plan.
FOLDSPAN_API CustomSplits listed_splits(std::vector<std::vector<Split>> repeats);

struct Work {
    std::size_t tasks = 0;   ///< The most that one model lacks, and so the most shards that can each have one of them.
    std::size_t fits = 0;    ///< Still to do.
    std::size_t splits = 0;  ///< Those of them that RunFacts counts.
    std::size_t reused = 0;
};

/// Makes every check of a run that is to be sent out in shards, those of its checkpoint included.
FOLDSPAN_API Work work_of(const Evaluation& run);

/// The rows and any test set or splits of a run that has passed its checks, for a process that cannot read its files.
FOLDSPAN_API std::string packed(const Evaluation& run);
/// Undoes packed(), within one release. The checks are not made again.
FOLDSPAN_API Data unpacked(std::string_view bytes);

}  // namespace foldspan::request
