#include "base/parallel.hpp"
#include "resample/draws.hpp"
#include "run/execution.hpp"
#include "run/fitting/block_fitter.hpp"
#include "run/stages.hpp"
#include "run/task_range.hpp"

#include <foldspan/batch.hpp>

#include <cmath>
#include <condition_variable>
#include <thread>

namespace foldspan::study {
namespace {

constexpr std::chrono::seconds longest_trial{5};
constexpr double enough_seconds = 0.1;

/// A token that is triggered by the caller's, or when a trial has lasted too long.
class Deadline {
public:
    explicit Deadline(const std::stop_token& stop)
        : forward_(stop, [this] { source_.request_stop(); }), timer_([this](const std::stop_token& cancelled) {
              std::mutex mutex;
              std::unique_lock lock(mutex);
              std::condition_variable_any().wait_for(lock, cancelled, longest_trial, [] { return false; });
              source_.request_stop();
          }) {}

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::stop_callback<std::function<void()>> forward_;
    std::jthread timer_;
};

/// For a fit that outlasts its trial: times it on ever more of its training rows, and follows the last two times up to
/// all of them. Nothing if even the smallest fits take too long.
std::optional<double> extrapolated_seconds(const run::Fitter& fitter, const std::stop_token& stop) {
    const run::RunContext& context = fitter.context();
    constexpr double fewest_rows = 8;
    const Deadline deadline(stop);
    const Split whole = context.splitter.splits(context.splitter.size() / 2, 1).front();
    std::vector<double> times;
    int halvings = std::ilogb(static_cast<double>(whole.train.size()) / fewest_rows);
    try {
        for (; halvings > 0; --halvings) {
            const Split part =
                resample::with_smaller_training(context.splitter.labels(), whole, std::ldexp(1, -halvings), Random());
            const Stopwatch stopwatch;
            fitter.try_split(part, deadline.token());
            times.push_back(stopwatch.seconds());
        }
    } catch (const Stopped&) {
        Context{.stop = stop}.throw_if_stopped();
    }
    if (times.size() < 2) {
        return std::nullopt;
    }
    // A doubling of the rows takes between twice and eight times as long.
    return times.back() * std::pow(std::clamp(times.back() / times[times.size() - 2], 2.0, 8.0), halvings + 1);
}

struct Timing {
    double seconds = 0;
    bool cut_short = false;
};

/// Times tasks until they have lasted long enough, or the trial is over.
class Trial {
public:
    Trial(const run::RunContext& context, std::size_t model, const run::MemoryPlan& memory, std::stop_token deadline)
        : model_(model),
          allowance_{memory.splits_at_once, memory.targets_at_once},
          fitter_(context, model, allowance_, std::move(deadline)) {}

    [[nodiscard]] const run::Fitter& fitter() const { return fitter_.first(); }

    /// The seconds for each fit of a sample of these tasks, which come in blocks of at most `widest`.
    [[nodiscard]] Timing time_each(run::TaskKind kind, std::span<const std::size_t> sample, std::size_t fits_each,
                                   std::size_t widest = SIZE_MAX) const {
        const Stopwatch stopwatch;
        const std::size_t before = *allowance_.fits_done;
        std::size_t tried = 0;
        // The first block may do work that serves all later ones, so it does not count where there is time for more.
        std::pair<std::size_t, double> skipped;
        try {
            for (int blocks = 0;
                 tried < sample.size() && (blocks == 0 || stopwatch.seconds() < (blocks == 1 ? 1 : enough_seconds));
                 ++blocks) {
                skipped = blocks == 1 ? std::pair(tried, stopwatch.seconds()) : skipped;
                const std::size_t size = std::min({fitter_.widths().of(kind), widest, sample.size() - tried});
                run::Block block{model_, kind, std::vector<run::Entry>(size)};
                for (run::Entry& entry : block.entries) {
                    entry.index = sample[tried++];
                }
                fitter_.fill(block);
            }
        } catch (const Stopped&) {
            const std::size_t fits = *allowance_.fits_done - before;
            return {stopwatch.seconds() / static_cast<double>(std::max<std::size_t>(fits, 1)), fits == 0};
        }
        return {(stopwatch.seconds() - skipped.second) /
                static_cast<double>(std::max<std::size_t>(tried - skipped.first, 1) * fits_each)};
    }

private:
    std::size_t model_;
    run::Allowance allowance_;
    run::BlockFitter fitter_;
};

/// The seconds of all that is missing of one model's `ranges`, one fit after another.
Timing time_fits(const Trial& trial, std::span<const run::TaskRange> ranges, std::size_t lanes,
                 const std::stop_token& stop) {
    // From the middle on, since forward splits grow.
    const auto later_half = [](std::span<const std::size_t> indices) { return indices.subspan(indices.size() / 2); };
    const run::TaskRange& first = ranges.front().size > 0 ? ranges.front() : ranges.back();
    const std::vector<std::size_t> tasks = first_indices<std::size_t>(first.size);
    Timing split = first.kind == run::TaskKind::plan
                       ? trial.time_each(first.kind, later_half(tasks), first.fits_each)
                       : trial.time_each(first.kind, tasks, first.fits_each, divided_up(tasks.size(), lanes));
    if (split.cut_short) {
        const std::optional<double> seconds = extrapolated_seconds(trial.fitter(), stop);
        split = {std::max(split.seconds, seconds.value_or(0)), !seconds};
    }
    Timing all{.cut_short = split.cut_short};
    for (const run::TaskRange& range : ranges) {
        const auto add = [&](std::span<const std::size_t> indices) {
            const bool is_permuted = range.kind == run::TaskKind::permutations;
            const bool has_own_cost =
                range.kind != first.kind && (!is_permuted || trial.fitter().widths().permutations > 1);
            const Timing own = has_own_cost ? trial.time_each(range.kind, is_permuted ? indices : later_half(indices),
                                                              range.fits_each, divided_up(indices.size(), lanes))
                                            : split;
            all.seconds += (own.cut_short ? std::max(own.seconds, split.seconds) : own.seconds) *
                           static_cast<double>(indices.size() * range.fits_each);
        };
        // An explanation's first task is unlike the others.
        const std::size_t odd = range.kind == run::TaskKind::explanation && !range.missing.empty() ? 1 : 0;
        add(std::span(range.missing).first(odd));
        add(std::span(range.missing).subspan(odd));
    }
    return all;
}

/// Times the shared work on all threads, and fits on as many as each will have.
Timing time_model(const run::RunContext& context, const run::MemoryPlan& memory, std::span<const run::TaskRange> ranges,
                  std::size_t fits, const std::stop_token& stop) {
    const std::size_t model = ranges.front().model;
    const std::size_t threads = memory.phase_of(model, model + 1).threads;
    const std::size_t lanes = context.models[model].traits().thread_safe ? std::min(fits, threads) : 1;
    const Deadline deadline(stop);
    const Stopwatch stopwatch;
    Timing all;
    try {
        const Trial trial(context, model, memory, deadline.token());
        const double shared = stopwatch.seconds();
        with_threads(threads / lanes, [&] { all = time_fits(trial, ranges, lanes, stop); });
        all.seconds = shared + all.seconds / static_cast<double>(lanes);
    } catch (const Stopped&) {
        all = {stopwatch.seconds(), true};
    }
    Context{.stop = stop}.throw_if_stopped();
    return all;
}

Forecast forecast_run(const run::RunContext& context, const Options& options, Shard shard) {
    const run::MemoryPlan memory = run::plan_memory(context, options.memory, shard.count == 1);
    run::Checkpoint checkpoint = options.checkpoint.empty()
                                     ? run::Checkpoint()
                                     : run::Checkpoint::inspect(options.checkpoint, context.spec, shard, options.stop);
    const std::size_t threads = current_threads();
    Forecast forecast{std::vector<ModelForecast>(context.models.size()), threads, memory.peak(), memory.least()};
    const bool all_predictions = static_cast<bool>(options.on_predictions);
    run::review_stored_work(context, checkpoint, shard, all_predictions, options.stop);
    const std::vector<run::TaskRange> ranges = run::list_tasks(context.spec, checkpoint, shard, all_predictions);
    for (const run::TaskRange& range : ranges) {
        forecast.models[range.model].fits += range.missing.size() * range.fits_each;
        forecast.models[range.model].reused += range.reused * range.fits_each;
    }
    for (std::size_t index = 0; index < context.models.size(); ++index) {
        ModelForecast& model = forecast.models[index];
        model.name = context.models[index].name();
        if (model.fits > 0) {
            const auto own = std::span(ranges).subspan(index * run::task_kinds, run::task_kinds);
            const Timing timing = time_model(context, memory, own, model.fits, options.stop);
            model.seconds = timing.seconds;
            model.lower_bound = timing.cut_short;
        }
    }
    return forecast;
}

}  // namespace
}  // namespace foldspan::study

namespace foldspan {

Forecast forecast(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Options& options,
                  Shard shard) {
    run::check_shard(shard);
    if (shard.count > 1) {
        run::refuse_automatic_shard(plan, options);
    }
    const run::Stage usual = run::usual_stage(plan, options);
    Forecast result;
    with_threads(options.threads, [&] {
        result = study::forecast_run(run::plan_run(data, models, usual.of(plan), usual.of(options)), options, shard);
    });
    return result;
}

}  // namespace foldspan
