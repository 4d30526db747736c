#include "inference/plans/added_folds.hpp"

#include "inference/test_set/intervals.hpp"
#include "inference/vocabulary.hpp"
#include "resample/draws.hpp"

#include <algorithm>

namespace foldspan::inference {

bool has_enough_folds(const StudyInfo& study) {
    const PlanSummary& plan = study.plan.summary;
    return study.plan.partitions && plan.repeats >= needed_repeats && plan.splits >= needed_folds * plan.repeats &&
           plan.splits < plan.repeats * study.observations->unit_count();
}

bool has_many_samples(const StudyInfo& study) {
    constexpr std::size_t fewest = 1000;
    constexpr std::size_t for_each_feature = 50;
    const std::size_t units = study.observations->unit_count();
    const std::vector<std::size_t>& sizes = study.data.class_rows;
    // A rare class limits what a fit can learn.
    const std::size_t telling =
        sizes.empty() ? units : std::min(units, 10 * std::ranges::min(sizes) * units / study.data.rows);
    // Without features, the models keep data of their own, which may be of any width.
    return study.can_refit && study.data.features > 0 &&
           telling >= std::max(fewest, for_each_feature * study.data.features);
}

void choose_added_folds(StudyInfo& study) {
    PlanSummary& plan = study.plan.summary;
    const std::size_t units = study.observations->unit_count();
    const bool is_random = study.plan.partitions || plan.kind == PlanKind::bootstrap || plan.kind == PlanKind::holdout;
    if (!study.can_refit || !is_random || has_one_test_set(study) || units < 4 || has_enough_folds(study) ||
        has_many_samples(study)) {
        return;
    }
    constexpr std::size_t usual_folds = KFold().folds;
    const bool joins = study.plan.partitions && plan.folds >= needed_folds && plan.folds < units &&
                       plan.folds * (needed_repeats - plan.repeats) <= usual_folds * needed_repeats;
    plan.added_folds = joins ? plan.folds : std::min(usual_folds, units / 2);
    plan.added_repeats = needed_repeats - std::min(study.plan.joined_repeats(), needed_repeats);
    plan.added_folds = plan.added_repeats > 0 ? plan.added_folds : 0;
}

std::vector<resample::DrawnSplit> added_splits(const StudyInfo& study, const resample::Splitter& splitter,
                                               std::size_t first, std::size_t count) {
    const Labels& labels = splitter.labels();
    const std::size_t folds = study.plan.summary.added_folds;
    const resample::Units units(labels, labels.targets.size(), labels.classes > 0);
    std::vector<Index> fold_of;
    std::vector<resample::DrawnSplit> splits;
    for (std::size_t index = first; index < first + count; ++index) {
        if (fold_of.empty() || index % folds == 0) {
            fold_of = resample::deal_folds(units, folds, Random(study.statistics.seed, "added folds", index / folds));
        }
        splits.push_back({units.split(fold_of, static_cast<Index>(index % folds))});
    }
    return splits;
}

}  // namespace foldspan::inference
