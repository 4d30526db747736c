#pragma once

#include "run/journal/format.hpp"

namespace foldspan::run {

/// The kinds of work that a model has, in the order in which they are done. Keys hash these numbers, so a new kind goes
/// at the end.
enum class TaskKind : std::uint8_t { plan, extra, permutations, explanation, learning_curve, added_folds, problems };
inline constexpr std::size_t task_kinds = 7;

/// All that the scheduler and the journal know about a kind of work.
struct TaskKindInfo {
    std::size_t (*count)(const RunSpec& spec, std::size_t model);
    /// What its outcomes depend on besides the settings and the model, as bytes for their key.
    std::string (*key_details)(const RunSpec& spec) = [](const RunSpec&) { return std::string(); };
    bool (*keeps_predictions)(const metrics::StudyInfo& study, std::size_t index) = nullptr;  ///< Null for never.
    void (*gather)(metrics::ModelOutcomes& outcomes, metrics::SplitOutcome outcome);
    /// The splits of consecutive tasks. Null if each task is the whole plan: a permutation, or a problem.
    std::vector<resample::DrawnSplit> (*draw)(const metrics::StudyInfo& study, const resample::Splitter& splitter,
                                              std::size_t first, std::size_t count) = nullptr;
    std::string_view stream{};     ///< The purpose of the random stream that each split's fit gets.
    bool counts_as_splits = true;  ///< In RunFacts.
};

const TaskKindInfo& info_of(TaskKind kind);

// Unlike TaskKindInfo, count_of(), fits_of() and needs_predictions() know runs of several problems. Where one has
// parts, a task is that task of each part that has it.
std::size_t count_of(const RunSpec& spec, std::size_t model, TaskKind kind);
/// The fits of one task.
std::size_t fits_of(const RunSpec& spec, TaskKind kind);
/// Whether an entry must carry its predictions; with `all`, those of every split of the plan are wanted.
bool needs_predictions(const RunSpec& spec, std::size_t model, TaskKind kind, std::size_t index, bool all);

/// How many tasks of a model are best computed at once.
struct Widths {
    std::size_t splits = 1;
    std::size_t permutations = 1;
    std::size_t problems = 1;
    std::size_t counted = 1;  ///< Splits of the plan that keep no predictions.

    [[nodiscard]] std::size_t of(TaskKind kind, bool keeps_predictions = false) const {
        if (kind == TaskKind::plan && !keeps_predictions) {
            return std::max(splits, counted);
        }
        return kind == TaskKind::permutations ? permutations : kind == TaskKind::problems ? problems : splits;
    }
};

/// Some splits, permutations or problems of one model: the unit of scheduling. Since no number depends on which splits
/// share a block, blocks are cut to suit the machine.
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
    /// The model's next block, for a caller of these widths. None if all are handed out, or while
    /// too many results wait for an earlier one. A block that is claimed `ahead` will wait for a thread, so none is
    /// given near the end, when another rank may be idle.
    [[nodiscard]] virtual std::optional<Block> claim(std::size_t model, const Widths& widths, bool ahead) = 0;
    /// Takes a filled block. Safe from many threads.
    virtual void deliver(Block block) = 0;
    /// Takes word of fits within a block that is still being filled. Safe from many threads.
    virtual void count_inner_fits(std::size_t /*fits*/) noexcept {}

    /// Gathers finished blocks in split order, and returns the models that this has made complete.
    virtual std::vector<std::size_t> gather() = 0;
    /// For such a model: does the part of the summary that needs no other. Safe from many threads.
    virtual void summarise(std::size_t model) = 0;
};

}  // namespace foldspan::run
