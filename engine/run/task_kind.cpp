#include "run/task_kind.hpp"

#include "inference/methods.hpp"
#include "inference/plans/extra_splits.hpp"
#include "resample/draws.hpp"

namespace foldspan::run {
namespace {

using metrics::ModelOutcomes;
using metrics::SplitOutcome;
using metrics::StudyInfo;
using resample::Splitter;

constexpr TaskKindInfo plan{
    .count = [](const RunSpec& spec, std::size_t /*model*/) { return spec.study.plan.summary.splits; },
    .keeps_predictions = metrics::keeps_predictions,
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add(std::move(outcome)); },
    .draw = [](const StudyInfo& /*study*/, const Splitter& splitter, std::size_t first,
               std::size_t count) { return splitter.splits(first, count); },
    .stream = "model"};

std::vector<resample::DrawnSplit> draw_extra(const StudyInfo& study, const Splitter& splitter, std::size_t first,
                                             std::size_t count) {
    return mapped(inference::extra_splits(study, splitter, first, count),
                  [](Split& split) { return resample::DrawnSplit{std::move(split)}; });
}

constexpr TaskKindInfo extra{
    .count = [](const RunSpec& spec, std::size_t /*model*/) { return inference::extra_split_count(spec.study); },
    .key_details = [](const RunSpec& spec) { return encoded(inference::extra_splits_identity(spec.study)); },
    .keeps_predictions = [](const StudyInfo& study,
                            std::size_t /*index*/) { return inference::keeps_extra_predictions(study); },
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add_extra(std::move(outcome)); },
    .draw = draw_extra,
    .stream = "model on an extra split",
    .counts_as_splits = false};

/// The record of a permutation is its one score. Stored keys hold the interval, or what was the plan's default in 0.2.
constexpr TaskKindInfo permutations{
    .count = [](const RunSpec& spec,
                std::size_t /*model*/) { return spec.permutations + (spec.study.fixed_folds ? 1 : 0); },
    .key_details =
        [](const RunSpec& spec) {
            const std::string& interval = spec.study.statistics.interval;
            return encoded(spec.study.plan.summary.splits,
                           interval == "adaptive"
                               ? inference::name_of(inference::method_for_scores(spec.study.plan.summary.kind))
                               : interval) +
                   (spec.study.fixed_folds ? "fixed folds" : "");
        },
    .gather =
        [](ModelOutcomes& outcomes, SplitOutcome outcome) {
            outcomes.add_permuted(outcome.record.empty() ? undefined : outcome.record.front());
        }};

bool uses_features(const RunSpec& spec, std::size_t model) { return !spec.models[model].ignores_features; }

/// The first trains on all rows, and the others are the refits.
std::vector<resample::DrawnSplit> draw_explaining(const StudyInfo& study, const Splitter& splitter, std::size_t first,
                                                  std::size_t count) {
    const metrics::RefitPlan refits(study);
    Split all{first_indices(study.data.rows), std::vector<Index>(study.data.rows, 1), {}};
    std::vector<resample::DrawnSplit> drawn(first == 0 ? 1 : 0, {all});
    while (drawn.size() < count) {
        const std::size_t split = first + drawn.size() - 1;
        if (refits.follows_plan) {
            append(drawn, splitter.splits(split, count - drawn.size()));
        } else {
            const Random random(study.statistics.seed, "refits", refits.shape.repeat_of(split));
            std::vector<Split> folds = inner_splits(splitter.labels(), all, refits.shape.summary.folds, random);
            for (std::size_t fold = refits.shape.fold_of(split); fold < folds.size() && drawn.size() < count; ++fold) {
                drawn.push_back({std::move(folds[fold])});
            }
        }
    }
    return drawn;
}

constexpr TaskKindInfo explanation{
    .count =
        [](const RunSpec& spec, std::size_t model) {
            return spec.explain && uses_features(spec, model) ? 1 + metrics::RefitPlan(spec.study).size() : 0;
        },
    .key_details =
        [](const RunSpec& spec) {
            const FeatureColumns& columns = spec.study.data.columns;
            return encoded(spec.study.statistics.resamples, columns.names, columns.positions, columns.stretches,
                           columns.levels);
        },
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add_explaining(std::move(outcome)); },
    .draw = draw_explaining,
    .stream = "explained model",
    .counts_as_splits = false};

constexpr std::size_t sizes = metrics::learning_shares.size();

/// Each split of the plan at every size. The sizes of one split share a shuffle, so each holds most of the smaller.
std::vector<resample::DrawnSplit> draw_smaller(const StudyInfo& study, const Splitter& splitter, std::size_t first,
                                               std::size_t count) {
    const std::size_t first_split = first / sizes;
    const std::vector<resample::DrawnSplit> whole =
        splitter.splits(first_split, (first + count - 1) / sizes + 1 - first_split);
    return mapped(std::views::iota(first, first + count), [&](std::size_t index) {
        return resample::DrawnSplit{resample::with_smaller_training(
            splitter.labels(), whole[index / sizes - first_split], metrics::learning_shares.at(index % sizes),
            Random(study.statistics.seed, "smaller training set", index / sizes))};
    });
}

constexpr TaskKindInfo learning_curve{
    .count =
        [](const RunSpec& spec, std::size_t model) {
            return spec.learning_curve && uses_features(spec, model) ? sizes * spec.study.plan.summary.splits : 0;
        },
    .keeps_predictions = [](const StudyInfo& study,
                            std::size_t index) { return metrics::keeps_predictions(study, index / sizes); },
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add_smaller(std::move(outcome)); },
    .draw = draw_smaller,
    .stream = "model on fewer rows",
    .counts_as_splits = false};

constexpr TaskKindInfo added_folds{
    .count =
        [](const RunSpec& spec, std::size_t model) {
            const bool goes_without = contains(spec.study.without_added_folds, spec.models[model].name);
            return goes_without ? 0 : spec.study.plan.added_splits();
        },
    .key_details = [](const RunSpec& spec) { return encoded(spec.study.plan.summary.added_folds); },
    .keeps_predictions = metrics::keeps_added_predictions,
    .gather = [](ModelOutcomes& outcomes, SplitOutcome outcome) { outcomes.add_added(std::move(outcome)); },
    .draw = inference::added_splits,
    .stream = "model on an added fold",
    .counts_as_splits = false};

/// A line holds estimates and intervals, so it depends on all that those do. Gathering takes it in by itself.
constexpr TaskKindInfo problems{
    .count = [](const RunSpec& spec, std::size_t /*model*/) { return spec.problems.names.size(); },
    .key_details =
        [](const RunSpec& spec) {
            Settings extent = extent_of(spec);
            std::erase_if(extent, [](const Setting& setting) { return setting.name.starts_with("model"); });
            return encoded(extent);
        },
    .gather = nullptr};

constexpr std::array<TaskKindInfo, task_kinds> kinds{plan,           extra,       permutations, explanation,
                                                     learning_curve, added_folds, problems};

}  // namespace

const TaskKindInfo& info_of(TaskKind kind) { return kinds.at(static_cast<std::size_t>(kind)); }

std::size_t count_of(const RunSpec& spec, std::size_t model, TaskKind kind) {
    if (!spec.parts.empty()) {
        return most_of(spec.parts, [&](const RunSpec& part) { return count_of(part, model, kind); });
    }
    return spec.problems.names.empty() || kind == TaskKind::problems ? info_of(kind).count(spec, model) : 0;
}

std::size_t fits_of(const RunSpec& spec, TaskKind kind) {
    const std::size_t splits = spec.study.plan.summary.splits;
    if (kind == TaskKind::problems) {
        return splits * (1 + permutations.count(spec, 0)) + spec.study.plan.added_splits();
    }
    return std::max<std::size_t>(spec.parts.size(), 1) * (kind == TaskKind::permutations ? splits : 1);
}

bool needs_predictions(const RunSpec& spec, std::size_t model, TaskKind kind, std::size_t index, bool all) {
    if (!spec.parts.empty()) {
        return std::ranges::any_of(spec.parts, [&](const RunSpec& part) {
            return index < count_of(part, model, kind) && needs_predictions(part, model, kind, index, all);
        });
    }
    const auto keeps = info_of(kind).keeps_predictions;
    return (all && kind == TaskKind::plan) || (keeps != nullptr && keeps(spec.study, index));
}

}  // namespace foldspan::run
