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
};

/// Where a scheduler gets its blocks and leaves their results: this process's WorkTracker, or another rank's.
class WorkSource {
public:
    virtual ~WorkSource() = default;

    /// Whether any of the model's work has not been handed out.
    [[nodiscard]] virtual bool has_work(std::size_t model) = 0;
    /// The model's next block, for a caller that fits `width` splits at once. None if all are handed out, or while
    /// too many results wait for an earlier one.
    [[nodiscard]] virtual std::optional<Block> claim(std::size_t model, std::size_t width) = 0;
    /// Takes a filled block. Safe from many threads.
    virtual void deliver(Block block) = 0;
    /// Gathers finished blocks in split order.
    virtual void gather() = 0;
};

}  // namespace foldspan::run
