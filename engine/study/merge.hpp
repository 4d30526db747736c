#pragma once

#include "base/stopwatch.hpp"
#include "run/journal/checkpoint.hpp"

namespace foldspan::study {

/// merge() in two steps, for callers that must know the models before they open their outputs.
class FOLDSPAN_API Merger {
public:
    /// Reads the journals. Throws Error if there are none, or if they belong to different runs.
    Merger(const std::vector<std::filesystem::path>& folders, const std::stop_token& stop);
    ~Merger();
    Merger(const Merger&) = delete;
    Merger& operator=(const Merger&) = delete;

    [[nodiscard]] const run::RunSpec& spec() const { return spec_; }
    /// Throws Error if splits are missing.
    [[nodiscard]] Result result(const MergeOptions& options);

private:
    void require_complete(bool all_predictions) const;

    Stopwatch stopwatch_;
    run::Checkpoint checkpoint_;
    run::RunSpec spec_;
    std::vector<bool> present_;  ///< For each shard, whether it has a journal.
};

}  // namespace foldspan::study
