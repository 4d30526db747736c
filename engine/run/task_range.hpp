#pragma once

#include "inference/summary/problems.hpp"
#include "run/context.hpp"
#include "run/journal/checkpoint.hpp"
#include "run/task_kind.hpp"

#include <optional>
#include <vector>

namespace foldspan::run {

/// One kind of one model's work, and what a shard has still to do of it.
struct TaskRange {
    std::size_t model = 0;
    TaskKind kind = TaskKind::plan;
    std::uint64_t key = 0;  ///< Equal for ranges that agree index by index.
    std::size_t size = 0;
    std::size_t fits_each = 1;           ///< See fits_of().
    std::vector<std::size_t> missing{};  ///< Rising indices.
    std::size_t reused = 0;              ///< Those of the shard that the checkpoint holds.
    std::size_t older = 0;               ///< Those of them that an earlier release computed.
    bool is_corrected = false;           ///< Some of the missing are stored, but from before a correction.

    /// Indices are dealt out in turn. The key picks who starts, so that the remainders of many ranges spread out.
    [[nodiscard]] std::size_t shard_of(std::size_t index, std::size_t shards) const {
        return (key % shards + index) % shards;
    }
};

/// The key of a model's entries of one kind, had the run had these `settings`.
std::uint64_t key_of(const RunSpec& spec, const Settings& settings, std::size_t model, TaskKind kind);

/// Every model's ranges, model by model, and within a model in the order of TaskKind.
std::vector<TaskRange> list_tasks(const RunSpec& spec, const Checkpoint& checkpoint, Shard shard, bool all_predictions);

/// Says where work of an earlier release is reused, and where it is not because a fault has been corrected since.
std::vector<std::string> release_warnings(const RunSpec& spec, std::span<const TaskRange> ranges);

/// Makes the checkpoint offer all that serves the run, even if it was stored under other metrics, and nothing else.
/// Throws Error if a model that is not built in no longer gives what is stored for it.
void review_stored_work(const RunContext& context, Checkpoint& checkpoint, Shard shard, bool all_predictions,
                        const std::stop_token& stop);

/// The outcomes of a run, taken in the order of their tasks, and the Result that they make.
class Gathering {
public:
    using OnPredictions = std::function<void(const SplitPredictions&)>;

    /// Borrows `spec`.
    explicit Gathering(const RunSpec& spec);

    /// `on_predictions` may be empty.
    void add(std::size_t model, TaskKind kind, std::size_t index, metrics::SplitOutcome outcome,
             const OnPredictions& on_predictions);
    /// For a model that is complete: the part of the summary that needs no other. Safe beside work on other models.
    void summarise(std::size_t model);
    [[nodiscard]] Result take_result();

private:
    void report(std::size_t model, std::size_t split, const metrics::SplitOutcome& outcome,
                const OnPredictions& on_predictions) const;

    const RunSpec* spec_;
    std::vector<Output> outputs_;
    std::vector<std::string> classes_;  ///< Those of all parts.
    std::vector<metrics::ModelOutcomes> outcomes_;
    std::vector<std::optional<inference::ModelSummary>> summaries_;
    std::vector<Gathering> parts_;
    std::optional<inference::ProblemTable> table_;
};

}  // namespace foldspan::run
