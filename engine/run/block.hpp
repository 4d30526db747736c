#pragma once

#include "run/task_kind.hpp"

namespace foldspan::run {

/// Some splits, or permutations, of one model: the unit of scheduling. Since no number depends on which splits share
/// a block, blocks are cut to suit the machine.
struct Block {
    std::size_t model = 0;
    TaskKind kind = TaskKind::plan;
    /// By rising index. They are handed out with key, index and has_predictions set, and come back filled.
    std::vector<Entry> entries;
    double seconds = 0;  ///< How long filling it took by the clock. Entries have CPU time.
};

/// Where a scheduler gets its blocks and leaves their results: this process's WorkTracker, or another rank's.
class WorkSource {
public:
    virtual ~WorkSource() = default;

    /// Whether any of the model's work has not been handed out.
    [[nodiscard]] virtual bool has_work(std::size_t model) = 0;
    /// The model's next block, for a caller that fits `width` splits at once. None if all are handed out, or while
    /// too many results wait for an earlier one. A block that is claimed `ahead` will wait for a thread, so none is
    /// given near the end, when another rank may be idle.
    [[nodiscard]] virtual std::optional<Block> claim(std::size_t model, std::size_t width, bool ahead) = 0;
    /// Takes a filled block. Safe from many threads.
    virtual void deliver(Block block) = 0;
    /// Gathers finished blocks in split order, and returns the models that this has made complete.
    virtual std::vector<std::size_t> gather() = 0;
    /// For such a model: does the part of the summary that needs no other. Safe from many threads.
    virtual void summarise(std::size_t model) = 0;
};

}  // namespace foldspan::run
