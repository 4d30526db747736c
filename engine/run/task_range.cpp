#include "run/task_range.hpp"

#include "run/model_settings.hpp"

namespace foldspan::run {
namespace {

std::string names_of(const Settings& settings) { return listed(mapped(settings, &Setting::name)); }

std::string uncorrected_key_bytes(const RunSpec& spec, const Settings& settings, std::size_t model, TaskKind kind) {
    const auto details = info_of(kind).key_details;
    return key_bytes(settings) + encoded(spec.models[model].identity, kind) + details(spec) +
           joined(mapped(spec.parts, details), "");
}

TaskRange range_of(const RunSpec& spec, std::size_t model, TaskKind kind, const Checkpoint& checkpoint, Shard shard,
                   bool all_predictions) {
    const std::uint64_t uncorrected_key = hash_bytes(uncorrected_key_bytes(spec, spec.settings, model, kind));
    const Settings own = settings_for(kind, spec.model_settings[model]);
    TaskRange range{model, kind, key_of(spec, spec.settings, model, kind), count_of(spec, model, kind),
                    fits_of(spec, kind)};
    const std::size_t first = (shard.index + shard.count - range.shard_of(0, shard.count)) % shard.count;
    for (std::size_t index = first; index < range.size; index += shard.count) {
        const EntryPlace* place = checkpoint.find(range.key, index);
        if (place != nullptr &&
            (place->has_predictions || !needs_predictions(spec, model, kind, index, all_predictions))) {
            ++range.reused;
            range.older += place->numerics < numerics_version ? 1 : 0;
        } else {
            range.missing.push_back(index);
        }
    }
    // The other key deals the indices to other shards, so any of them may be the one that this journal holds.
    for (std::size_t index = 0; !own.empty() && !range.missing.empty() && !range.is_corrected && index < range.size;
         ++index) {
        const EntryPlace* place = checkpoint.find(uncorrected_key, index);
        range.is_corrected = place != nullptr && place->numerics < numerics_version;
    }
    return range;
}

}  // namespace

std::uint64_t key_of(const RunSpec& spec, const Settings& settings, std::size_t model, TaskKind kind) {
    const Settings own = settings_for(kind, spec.model_settings[model]);
    return hash_bytes(uncorrected_key_bytes(spec, settings, model, kind) + (own.empty() ? "" : encoded(own)));
}

std::vector<TaskRange> list_tasks(const RunSpec& spec, const Checkpoint& checkpoint, Shard shard,
                                  bool all_predictions) {
    std::vector<TaskRange> all;
    for (std::size_t model = 0; model < spec.models.size(); ++model) {
        for (std::size_t kind = 0; kind < task_kinds; ++kind) {
            all.push_back(range_of(spec, model, static_cast<TaskKind>(kind), checkpoint, shard, all_predictions));
        }
    }
    return all;
}

std::vector<std::string> release_warnings(const RunSpec& spec, std::span<const TaskRange> ranges) {
    std::vector<std::string> warnings;
    for (std::size_t model = 0; model < spec.models.size(); ++model) {
        const auto own = ranges.subspan(model * task_kinds, task_kinds);
        if (std::ranges::any_of(own, &TaskRange::is_corrected)) {
            warnings.push_back(
                fmt::format("An earlier release computed {} without regard to the {}. That fault has been corrected, "
                            "so the stored work that it touched is computed again.",
                            in_quotes(spec.models[model].name), names_of(spec.model_settings[model])));
        }
        if (const Settings ignored = ignored_settings(spec, model); !ignored.empty()) {
            warnings.push_back(fmt::format(
                "An earlier release computed {} without regard to the {}, so some of its numbers are wrong. "
                "Run the shards again with their checkpoint to correct them.",
                in_quotes(spec.models[model].name), names_of(ignored)));
        }
    }
    const std::size_t older = sum_over(ranges, [](const TaskRange& range) { return range.older * range.fits_each; });
    if (older > 0) {
        warnings.push_back(
            fmt::format("The result reuses {} that an earlier release computed, so its last digits may differ from "
                        "those of a fresh run.",
                        counted(older, "fit")));
    }
    return warnings;
}

}  // namespace foldspan::run
