#pragma once

#include "schedule/stopwatch.hpp"
#include "store/checkpoint.hpp"

namespace foldspan {

/// merge() in two steps, for callers that must know the models before they open their outputs.
class FOLDSPAN_API Merger {
public:
    /// Reads the journals. Throws Error if there are none, or if they belong to different runs.
    Merger(const std::vector<std::filesystem::path>& folders, const std::stop_token& stop);
    ~Merger();
    Merger(const Merger&) = delete;
    Merger& operator=(const Merger&) = delete;

    [[nodiscard]] const Request& request() const { return request_; }
    /// Throws Error if splits are missing.
    [[nodiscard]] Result result(const MergeOptions& options);

private:
    void require_complete(bool all_predictions) const;

    Stopwatch stopwatch_;
    Checkpoint checkpoint_;
    Request request_;
    std::vector<bool> present_;  ///< For each shard, whether it has a journal.
};

}  // namespace foldspan
