#include "run/task_kind.hpp"

#include "inference/plans/extra_splits.hpp"

#include <array>

namespace foldspan::run {
namespace {

using metrics::ModelOutcomes;
using metrics::SplitOutcome;
using metrics::StudyInfo;
using resample::Splitter;

constexpr TaskKindInfo plan{
    .count = [](const RunSpec& spec) { return spec.study.plan.summary.splits; },
    .key_details = [](const RunSpec& /*spec*/) { return std::string(); },
    .keeps_predictions = metrics::keeps_predictions,
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add(std::move(outcome)); },
    .draw = [](const StudyInfo& /*study*/, const Splitter& splitter, std::size_t first,
               std::size_t count) { return splitter.splits(first, count); },
    .stream = "model"};

std::vector<resample::DrawnSplit> draw_extra(const StudyInfo& study, const Splitter& splitter, std::size_t first,
                                             std::size_t count) {
    std::vector<resample::DrawnSplit> drawn;
    for (Split& split : inference::extra_splits(study, splitter, first, count)) {
        drawn.push_back({std::move(split)});
    }
    return drawn;
}

constexpr TaskKindInfo extra{
    .count = [](const RunSpec& spec) { return inference::extra_split_count(spec.study); },
    .key_details = [](const RunSpec& spec) { return encoded(inference::extra_splits_identity(spec.study)); },
    .keeps_predictions = [](const StudyInfo& study,
                            std::size_t /*index*/) { return inference::keeps_extra_predictions(study); },
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add_extra(std::move(outcome)); },
    .draw = draw_extra,
    .stream = "model on an extra split",
    .counts_as_splits = false};

/// The record of a permutation is its one score, and the interval method decides how splits are pooled into that.
constexpr TaskKindInfo permutations{
    .count = [](const RunSpec& spec) { return spec.permutations; },
    .key_details =
        [](const RunSpec& spec) { return encoded(spec.study.plan.summary.splits, spec.study.statistics.interval); },
    .keeps_predictions = [](const StudyInfo& /*study*/, std::size_t /*index*/) { return false; },
    .gather =
        [](ModelOutcomes& outcomes, SplitOutcome outcome) {
            outcomes.add_permuted(outcome.record.empty() ? undefined : outcome.record.front());
        }};

constexpr std::array<TaskKindInfo, task_kinds> kinds{plan, extra, permutations};

}  // namespace

const TaskKindInfo& info_of(TaskKind kind) { return kinds.at(static_cast<std::size_t>(kind)); }

}  // namespace foldspan::run
