#include "base/text.hpp"
#include "models/compose/pipeline.hpp"
#include "models/compose/tuned.hpp"
#include "run/fitting/fitter.hpp"
#include "run/model_settings.hpp"
#include "run/task_range.hpp"

#include <cmath>
#include <set>

// Which of the work in a checkpoint still serves a run.

namespace foldspan::run {
namespace {

constexpr std::array all_kinds{TaskKind::plan, TaskKind::extra, TaskKind::permutations, TaskKind::explanation,
                               TaskKind::learning_curve};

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
    const metrics::Scorer scorer(spec.study, output);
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

/// Where the checkpoint was written under other metrics, copies the entries that serve this run too to this run's keys.
/// A caller's new metrics are scored from stored predictions. What cannot be carried over stays missing.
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
            checkpoint.adopt(carried(context, checkpoint, earlier, range, all_predictions));
        }
    }
}

/// An earlier release stopped at the end of a built-in grid. Those splits are fitted again, and with them whatever
/// does not show its choices.
void forget_cut_short(const RunContext& context, std::size_t model, Checkpoint& checkpoint) {
    const RunSpec& spec = context.spec;
    std::set<std::pair<std::uint64_t, std::size_t>> stale;
    for (const TaskKind kind : all_kinds) {
        const std::uint64_t key = key_of(spec, spec.settings, model, kind);
        const bool shows_choices = kind != TaskKind::permutations && kind != TaskKind::explanation;
        for (std::size_t index = 0, count = count_of(spec, model, kind); index < count; ++index) {
            const EntryPlace* place = checkpoint.find(key, index);
            if (place != nullptr && place->numerics < first_numerics_with_checks &&
                (shows_choices ? std::ranges::any_of(checkpoint.read(*place).outcome.notes.choices, &Choice::on_edge)
                               : !stale.empty())) {
                stale.emplace(key, index);
            }
        }
    }
    if (!stale.empty()) {
        checkpoint.forget([&](const EntryPlace& place) {
            return place.numerics < first_numerics_with_checks && stale.contains({place.key, place.index});
        });
        checkpoint.warn(fmt::format("An earlier release tuned {} only to the end of its built-in grid, so {} again.",
                                    in_quotes(spec.models[model].name),
                                    counted(stale.size(), "stored result is computed", "stored results are computed")));
    }
}

/// To an earlier release, a typed grid and the built-in one of the same values were one model.
void adopt_typed_grid(const RunSpec& spec, std::size_t model, Checkpoint& checkpoint, Shard shard) {
    RunSpec earlier = spec;
    std::erase(earlier.model_settings[model], typed_grid);
    std::vector<Entry> entries;
    for (const TaskRange& range : list_tasks(spec, checkpoint, shard, false)) {
        const std::uint64_t key = key_of(earlier, spec.settings, model, range.kind);
        for (const std::size_t index : range.model == model ? range.missing : std::vector<std::size_t>()) {
            if (const EntryPlace* place = checkpoint.find(key, index);
                place != nullptr && place->numerics < first_numerics_with_checks) {
                entries.emplace_back(checkpoint.read(*place)).key = range.key;
            }
        }
    }
    checkpoint.adopt(entries);
}

std::vector<double> numbers_of(const metrics::SplitOutcome& outcome) {
    return outcome.line.empty() ? outcome.record : mapped(outcome.line.front().metrics, &MetricResult::estimate);
}

bool scores_agree(const metrics::SplitOutcome& a, const metrics::SplitOutcome& b) {
    // Another library's last bits may vary with its threads. Sums of errors may cancel, so they go by the largest.
    const double size = most_of(numbers_of(a), [](double sum) { return std::isfinite(sum) ? std::abs(sum) : 0; });
    return std::ranges::equal(a.parts, b.parts, scores_agree) &&
           std::ranges::equal(numbers_of(a), numbers_of(b), [&](double x, double y) {
               return x == y || (std::isnan(x) && std::isnan(y)) ||
                      std::abs(x - y) <= 1e-5 * std::abs(x) + 1e-11 * size;
           });
}

/// No name sees all that a caller's model or metric depends on, so one stored fit is made and scored again.
void test_stored_fit(const RunContext& context, std::size_t model, Checkpoint& checkpoint,
                     const std::stop_token& stop) {
    const RunSpec& spec = context.spec;
    for (const TaskKind kind :
         {TaskKind::plan, TaskKind::extra, TaskKind::learning_curve, TaskKind::permutations, TaskKind::problems}) {
        const std::uint64_t key = key_of(spec, spec.settings, model, kind);
        for (std::size_t index = 0, count = count_of(spec, model, kind); index < count; ++index) {
            const EntryPlace* place = checkpoint.find(key, index);
            if (place == nullptr) {
                continue;
            }
            const auto refit = [&, fitter = BlockFitter(context, model, {}, stop)] {
                Block block{model, kind, {Entry{{key, index}, 0, {}}}};
                fitter.fill(block);
                return block.entries.front().outcome;
            };
            const metrics::SplitOutcome now = refit();
            if (scores_agree(checkpoint.read(*place).outcome, now)) {
                return;
            }
            const std::string name = in_quotes(spec.models[model].name);
            if (now.failure.empty() && !scores_agree(now, refit())) {
                checkpoint.warn(
                    name + " gives other scores on each fit, so nothing shows that its stored work is still its own.");
                return;
            }
            data::Remarks remarks(context.data.source());
            remarks.report(
                data::Check::changed,
                fmt::format("Fitted again, {} {} on a split that the checkpoint holds, so the model, a metric or "
                            "something that they use has changed. Use another checkpoint folder, or give the model a "
                            "new identity or the metric a new name.",
                            name,
                            now.failure.empty() ? "gives other scores" : "fails (" + printable(now.failure) + ")"));
            remarks.stop_if_unclear();
            return;
        }
    }
}

}  // namespace

void review_stored_work(const RunContext& context, Checkpoint& checkpoint, Shard shard, bool all_predictions,
                        const std::stop_token& stop) {
    // The cause of a failure may have passed, as when a worker was killed.
    checkpoint.forget([](const EntryPlace& place) { return place.has_failed; });
    carry_over(context, checkpoint, shard, all_predictions, stop);
    for (std::size_t model = 0; model < context.models.size(); ++model) {
        const models::GridKind* grid = models::grid_kind_of(context.models[model]);
        if (grid != nullptr && grid->spells_built_in) {
            adopt_typed_grid(context.spec, model, checkpoint, shard);
        }
        if (grid != nullptr && grid->goes_on()) {
            forget_cut_short(context, model, checkpoint);
        }
        if ((!models::is_all_built_in(context.models[model]) || !context.spec.study.custom_metrics.empty()) &&
            data::Remarks(context.data.source()).acts_on(data::Check::changed)) {
            test_stored_fit(context, model, checkpoint, stop);
        }
    }
}

}  // namespace foldspan::run
