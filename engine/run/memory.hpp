#pragma once

#include "run/context.hpp"

#include <filesystem>
#include <functional>
#include <string>

namespace foldspan::run {

/// Consecutive models that are run together, within the limit.
struct Phase {
    std::size_t first = 0;
    std::size_t end = 0;
    std::size_t threads = 1;         ///< That fit. Each has at most one call to a model under way.
    std::size_t shared_threads = 1;  ///< That do a model's shared work.
    std::size_t models_at_once = 1;  ///< Whose shared work may exist.
    std::size_t bytes = 0;           ///< At the peak, besides MemoryPlan::fixed.
};

/// What a run needs, in bytes, worked out from shapes alone.
struct MemoryPlan {
    std::size_t limit = 0;  ///< 0 means none.
    std::size_t fixed = 0;  ///< The data, and the results as they will be at the end.
    std::size_t threads = 1;
    std::size_t splits_at_once = 1;   ///< How many splits a block may hold drawn, with their predictions.
    std::vector<Footprint> models;    ///< `per_call` includes those splits, and these targets.
    std::size_t targets_at_once = 1;  ///< How many permutations or problems may share the work of a split.

    /// With one block at a time.
    [[nodiscard]] std::size_t least() const;
    /// With as many blocks at a time as the threads and the limit allow.
    [[nodiscard]] std::size_t peak() const;
    /// What the limit leaves beyond that.
    [[nodiscard]] std::size_t spare() const { return limit == 0 ? SIZE_MAX : limit - peak(); }
    [[nodiscard]] Phase phase_of(std::size_t first, std::size_t end) const;
    /// All models, in order. There is only one phase unless the limit allows some models fewer threads than others.
    [[nodiscard]] std::vector<Phase> phases() const;
};

/// For the current arena. Throws Error, with the figure, if the run cannot fit in `limit`. Without `keeps_results`, as
/// for a shard, outcomes are taken to leave the process.
MemoryPlan plan_memory(const RunContext& context, std::size_t limit, bool keeps_results);

/// Where a process learns what it has been granted.
struct Surroundings {
    std::filesystem::path root = "/";  ///< Holds proc and the cgroup file systems.
    /// An environment variable; empty if unset.
    std::function<std::string(const char* name)> variable;
    std::size_t affinity = 1;       ///< The cores that it may run on.
    std::size_t address_space = 0;  ///< Bytes; 0 means no limit.
};

/// The least of the affinity mask, Slurm's grant and the cgroup's quota, rounded up. Never 0.
std::size_t granted_threads(const Surroundings& surroundings);

/// Bytes: the least of the cgroup's limit, Slurm's, ulimit's and the machine's memory with its swap, or 0 if none is
/// known.
std::size_t granted_memory(const Surroundings& surroundings);

}  // namespace foldspan::run
