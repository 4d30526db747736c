#include "metrics/scorer.hpp"
#include "models/compose/pipeline.hpp"
#include "run/task_range.hpp"

namespace foldspan::run {
namespace {

/// Tuning goes by the main metric, and a caller's code may read it in its Context.
bool may_read_metric(const Model& model) { return models::has_inner_folds(model) || !models::is_all_built_in(model); }

/// The missing entries of `range` that can be made from those stored under the `earlier` settings.
std::vector<Entry> carried(const RunContext& context, Checkpoint& checkpoint, const Settings& earlier,
                           const TaskRange& range, bool all_predictions) {
    const RunSpec& spec = context.spec;
    const auto differs = [&](const char* name) { return value_of(earlier, name) != value_of(spec.settings, name); };
    const bool has_all_metrics = range.kind != TaskKind::permutations && range.kind != TaskKind::explanation;
    const bool rescores = has_all_metrics && differs(custom_metrics_setting);
    if ((differs(main_metric_setting) && (!has_all_metrics || may_read_metric(context.models[range.model]))) ||
        (rescores && range.kind == TaskKind::plan && context.train_scores)) {
        return {};
    }
    const Output output = spec.models[range.model].output;
    const metrics::Scorer scorer(context.splitter.labels(), output, spec.study);
    const std::uint64_t key = key_of(spec, earlier, range.model, range.kind);
    std::vector<Entry> entries;
    for (const std::size_t index : range.missing) {
        const EntryPlace* place = checkpoint.find(key, index);
        const bool needs_them = rescores || needs_predictions(spec, range.model, range.kind, index, all_predictions);
        if (place == nullptr || (needs_them && !place->has_predictions)) {
            continue;
        }
        Entry entry = checkpoint.read(*place);
        // An earlier metric may have been what failed.
        if (!is_consistent(entry.outcome, spec, range.model) || (rescores && !entry.outcome.failure.empty())) {
            continue;
        }
        if (rescores) {
            scorer.score(entry.outcome);
        }
        entry.key = range.key;
        entries.push_back(std::move(entry));
    }
    return entries;
}

}  // namespace

void carry_over(const RunContext& context, Checkpoint& checkpoint, Shard shard, bool all_predictions,
                const std::stop_token& stop) {
    const Settings& settings = context.spec.settings;
    for (const Settings& earlier : std::vector(checkpoint.settings())) {
        if (context.problems || differences(earlier, settings).empty() ||
            !differences(without_metrics(earlier), without_metrics(settings)).empty()) {
            continue;
        }
        for (const TaskRange& range : list_tasks(context.spec, checkpoint, shard, all_predictions)) {
            Context{.stop = stop}.throw_if_stopped();
            if (const std::vector<Entry> entries = carried(context, checkpoint, earlier, range, all_predictions);
                !entries.empty()) {
                checkpoint.adopt(entries);
            }
        }
    }
}

}  // namespace foldspan::run
