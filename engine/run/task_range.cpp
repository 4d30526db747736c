#include "run/task_range.hpp"

#include "inference/plans/extra_splits.hpp"

namespace foldspan::run {

bool needs_predictions(const metrics::StudyInfo& study, TaskKind kind, std::size_t index, bool all) {
    if (kind == TaskKind::plan) {
        return all || metrics::keeps_predictions(study, index);
    }
    return kind == TaskKind::extra && inference::keeps_extra_predictions(study);
}

std::vector<TaskRange> list_tasks(const RunSpec& spec, const Checkpoint& checkpoint, Shard shard,
                                  bool all_predictions) {
    const metrics::StudyInfo& study = spec.study;
    const std::size_t splits = study.plan.summary.splits;
    std::vector<TaskRange> all;
    for (std::size_t model = 0; model < spec.models.size(); ++model) {
        const auto key = [&](TaskKind kind, const auto&... details) {
            return hash_bytes(encoded(spec.settings, spec.models[model].identity, kind, details...));
        };
        all.push_back({model, TaskKind::plan, key(TaskKind::plan), splits});
        all.push_back({model, TaskKind::extra, key(TaskKind::extra, inference::extra_splits_identity(study)),
                       inference::extra_split_count(study)});
        // The interval method decides how splits are pooled into a permutation's score.
        all.push_back({model, TaskKind::permutations, key(TaskKind::permutations, splits, study.statistics.interval),
                       spec.permutations, splits});
    }
    for (TaskRange& range : all) {
        const std::size_t first = (shard.index + shard.count - range.shard_of(0, shard.count)) % shard.count;
        for (std::size_t index = first; index < range.size; index += shard.count) {
            const EntryPlace* place = checkpoint.find(range.key, index);
            if (place != nullptr &&
                (place->has_predictions || !needs_predictions(study, range.kind, index, all_predictions))) {
                ++range.reused;
            } else {
                range.missing.push_back(index);
            }
        }
    }
    return all;
}

}  // namespace foldspan::run
