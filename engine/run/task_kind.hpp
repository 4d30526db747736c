#pragma once

#include "run/journal/format.hpp"

namespace foldspan::run {

/// The kinds of work that a model has, in the order in which they are done. Keys hash these numbers, so a new kind goes
/// at the end.
enum class TaskKind : std::uint8_t { plan, extra, permutations, explanation, learning_curve };
inline constexpr std::size_t task_kinds = 5;

/// All that the scheduler and the journal know about a kind of work.
struct TaskKindInfo {
    std::size_t (*count)(const RunSpec& spec, std::size_t model);
    /// What its outcomes depend on besides the settings and the model, as bytes for their key.
    std::string (*key_details)(const RunSpec& spec);
    bool (*keeps_predictions)(const metrics::StudyInfo& study, std::size_t index);
    void (*gather)(metrics::ModelOutcomes& outcomes, metrics::SplitOutcome outcome);
    /// The splits of consecutive tasks. Null if each task is the whole plan, on permuted targets.
    std::vector<resample::DrawnSplit> (*draw)(const metrics::StudyInfo& study, const resample::Splitter& splitter,
                                              std::size_t first, std::size_t count) = nullptr;
    std::string_view stream{};     ///< The purpose of the random stream that each split's fit gets.
    bool counts_as_splits = true;  ///< In RunFacts.
};

const TaskKindInfo& info_of(TaskKind kind);

}  // namespace foldspan::run
