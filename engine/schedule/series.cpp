#include "schedule/series.hpp"

#include "inference/extra_splits.hpp"

namespace foldspan {

bool needs_predictions(const Subject& subject, Part part, std::size_t index, bool all) {
    if (part == Part::plan) {
        return all || keeps_predictions(subject, index);
    }
    return part == Part::extra && keeps_extra_predictions(subject);
}

std::vector<Series> list_series(const Request& request, const Checkpoint& checkpoint, Shard shard,
                                bool all_predictions) {
    const Subject& subject = request.subject;
    const std::size_t splits = subject.plan.summary.splits;
    std::vector<Series> all;
    for (std::size_t model = 0; model < request.models.size(); ++model) {
        const auto key = [&](Part part, const auto&... details) {
            return hash_bytes(encoded(request.settings, request.models[model].identity, part, details...));
        };
        all.push_back({model, Part::plan, key(Part::plan), splits});
        all.push_back(
            {model, Part::extra, key(Part::extra, extra_splits_identity(subject)), extra_split_count(subject)});
        // The interval method decides how splits are pooled into a permutation's score.
        all.push_back({model, Part::permutations, key(Part::permutations, splits, subject.statistics.interval),
                       request.permutations, splits});
    }
    for (Series& series : all) {
        const std::size_t first = (shard.index + shard.count - series.shard_of(0, shard.count)) % shard.count;
        for (std::size_t index = first; index < series.size; index += shard.count) {
            const EntryPlace* place = checkpoint.find(series.key, index);
            if (place != nullptr &&
                (place->has_predictions || !needs_predictions(subject, series.part, index, all_predictions))) {
                ++series.reused;
            } else {
                series.missing.push_back(index);
            }
        }
    }
    return all;
}

}  // namespace foldspan
