#pragma once

#include "run/context.hpp"

namespace foldspan::run {

/// What a run needs, in bytes, worked out from shapes alone.
struct MemoryPlan {
    std::size_t limit = 0;           ///< 0 means none.
    std::size_t fixed = 0;           ///< The data, and the results as they will be at the end.
    std::size_t splits_at_once = 1;  ///< How many splits a block may hold drawn, with their predictions.
    std::vector<Footprint> models;   ///< `per_call` includes those splits.

    /// With one block at a time.
    [[nodiscard]] std::size_t least() const;
    /// How many of the model's blocks the threads and the limit allow at a time.
    [[nodiscard]] std::size_t calls(std::size_t model, std::size_t threads) const;
    /// With as many blocks at a time as the threads and the limit allow.
    [[nodiscard]] std::size_t peak(std::size_t threads) const;
};

/// For the current arena. Throws Error, with the figure, if the run cannot fit in `limit`. Without `keeps_results`, as
/// for a shard, outcomes are taken to leave the process.
MemoryPlan plan_memory(const RunContext& context, std::size_t limit, bool keeps_results);

}  // namespace foldspan::run
