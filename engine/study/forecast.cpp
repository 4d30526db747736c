#include "data/checks.hpp"
#include "data/inspection.hpp"
#include "data/targets.hpp"
#include "models/compose/pipeline.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/built_in_learner.hpp"
#include "run/execution.hpp"
#include "run/fitting/fitter.hpp"
#include "run/stages.hpp"
#include "run/task_range.hpp"
#include "spec/identity.hpp"
#include "study/fitted/state.hpp"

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

/// The seconds of the two parts of some work.
using Seconds = std::array<double, 2>;
using Work =
    std::function<Seconds(const Dataset& part, const std::vector<Index>& rows, const std::stop_token& deadline)>;

/// For work that may outlast its trial: times it on ever more of the rows, and follows the last two times up to all of
/// them. Nothing if even the fewest take too long.
std::optional<Seconds> extrapolated(const Dataset& data, const std::stop_token& stop, const Work& work) {
    constexpr std::size_t largest_part = std::size_t{256} << 20U;
    const Deadline deadline(stop);
    const Dataset whole = data.with_source(data::settled(data.source()));
    const std::size_t rows = data.matrix().rows;
    std::vector<Seconds> times;
    int left = 0;
    for (int halvings = std::clamp(std::ilogb(rows) - 5, 0, 10);
         halvings >= 0 && !deadline.token().stop_requested() &&
         data::features_of(data).stored_bytes() >> halvings <= largest_part;
         --halvings) {
        const std::vector<Index> some = spread_indices(rows, rows >> halvings);
        try {
            times.push_back(work(data::rows_of(whole, some), some, deadline.token()));
            left = halvings;
        } catch (const Error&) {
            // The rows may be too few for the model, or the trial is over.
            Context{.stop = stop}.throw_if_stopped();
        }
    }
    if (times.size() < (left > 0 ? 2U : 1U)) {
        return std::nullopt;
    }
    const Seconds before = times[times.size() - std::min<std::size_t>(times.size(), 2)];
    const auto follow = [&](std::size_t part) {
        return times.back()[part] * std::pow(std::clamp(times.back()[part] / before[part], 1.0, 8.0), left);
    };
    return Seconds{follow(0), follow(1)};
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
          allowance_{memory.splits_at_once, memory.targets_at_once, SIZE_MAX,
                     [this](std::size_t fits) {
                         inner_fits_ += fits;
                         inner_seconds_ = stopwatch_.seconds();
                     }},
          fitter_(context, model, allowance_, std::move(deadline)) {}

    /// A split of a tuned model, by the pace of the inner folds that have ended. 0 if it has no such pace.
    [[nodiscard]] double tuned_split_seconds(const Model& model) const {
        if (inner_fits_ == 0 || models::grid_kind_of(model) == nullptr ||
            models::has_inner_folds(models::parts_of(model).models.front())) {
            return 0;
        }
        const auto fits = static_cast<double>(spec::facts_of(model.spec_tree()).tuning.folds + 1);
        return inner_seconds_ * std::max(1.0, fits / static_cast<double>(inner_fits_));
    }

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
    Stopwatch stopwatch_;
    std::atomic<std::size_t> inner_fits_ = 0;
    std::atomic<double> inner_seconds_ = 0;
    run::Allowance allowance_;
    run::BlockFitter fitter_;
};

/// The shared work of a run's one or typical problem, and one of its splits.
std::optional<Seconds> extrapolated(const run::RunContext& whole, std::size_t model, const std::stop_token& stop) {
    const run::RunContext& context = whole.problems ? whole.parts.front() : whole;
    return extrapolated(
        context.data, stop, [&](const Dataset& part, const std::vector<Index>& rows, const std::stop_token& deadline) {
            const run::RunContext own = run::plan_problem(part, {context.models[model]}, KFold(), {}, rows);
            const Stopwatch stopwatch;
            Trial trial(own, 0, run::plan_memory(own, 0, false), deadline);
            const Seconds seconds{stopwatch.seconds(),
                                  trial.time_each(run::TaskKind::plan, first_indices<std::size_t>(10), 1).seconds};
            Context{.stop = deadline}.throw_if_stopped();
            return seconds;
        });
}

/// The seconds of all that is missing of one model's `ranges`, one fit after another. It is cut short if no fit ends.
Timing time_fits(const Trial& trial, std::span<const run::TaskRange> ranges, std::size_t lanes) {
    // From the middle on, since forward splits grow.
    const auto later_half = [](std::span<const std::size_t> indices) { return indices.subspan(indices.size() / 2); };
    const run::TaskRange& first = ranges.front().size > 0 ? ranges.front() : ranges.back();
    const std::vector<std::size_t> tasks = first_indices<std::size_t>(first.size);
    const Timing split = first.kind == run::TaskKind::plan
                             ? trial.time_each(first.kind, later_half(tasks), first.fits_each)
                             : trial.time_each(first.kind, tasks, first.fits_each, divided_up(tasks.size(), lanes));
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
    Timing all{.cut_short = true};
    try {
        Trial trial(context, model, memory, deadline.token());
        const double shared = stopwatch.seconds();
        with_threads(threads / lanes, [&] { all = time_fits(trial, ranges, lanes); });
        if (const double each = trial.tuned_split_seconds(context.models[model]); all.cut_short && each > 0) {
            all = {std::max(all.seconds, each * static_cast<double>(fits))};
        }
        all.seconds = shared + all.seconds / static_cast<double>(lanes);
    } catch (const Stopped&) {
        all.seconds = stopwatch.seconds();
    }
    Context{.stop = stop}.throw_if_stopped();
    std::optional<Seconds> far;
    with_threads(threads / lanes, [&] { far = all.cut_short ? extrapolated(context, model, stop) : std::nullopt; });

    const double at_once = static_cast<double>(lanes);
    return far ? Timing{std::max(all.seconds, ((*far)[0] + (*far)[1] * static_cast<double>(fits)) / at_once)} : all;
}

Forecast forecast_run(const run::RunContext& context, const Options& options, Shard shard) {
    const run::MemoryPlan memory = run::plan_memory(context, options.memory, shard.count == 1);
    run::Checkpoint checkpoint = options.checkpoint.empty()
                                     ? run::Checkpoint()
                                     : run::Checkpoint::inspect(options.checkpoint, context.spec, shard, options.stop);
    const metrics::StudyInfo& study = context.spec.study;
    Forecast forecast{{}, current_threads(), memory.peak(), memory.least(), study.data.notices, study.warnings};
    const bool all_predictions = static_cast<bool>(options.on_predictions);
    run::review_stored_work(context, checkpoint, shard, all_predictions, options.stop);
    const std::vector<run::TaskRange> ranges = run::list_tasks(context.spec, checkpoint, shard, all_predictions);
    for (std::size_t model = 0; model < context.models.size(); ++model) {
        const auto own = std::span(ranges).subspan(model * run::task_kinds, run::task_kinds);
        const std::size_t fits =
            sum_over(own, [](const auto& range) { return range.missing.size() * range.fits_each; });
        const std::size_t reused = sum_over(own, [](const auto& range) { return range.reused * range.fits_each; });
        const Timing timing = fits > 0 ? time_model(context, memory, own, fits, options.stop) : Timing();
        forecast.models.push_back({context.models[model].name(), fits, reused, timing.seconds, timing.cut_short});
    }
    return forecast;
}

}  // namespace

void add_setup(Forecast& forecast, double seconds) {
    const auto has_work = [](const ModelForecast& model) { return model.fits > 0; };
    const auto sharers = static_cast<double>(std::ranges::count_if(forecast.models, has_work));
    for (ModelForecast& model : forecast.models) {
        model.seconds += has_work(model) ? seconds / sharers : 0;
    }
}

void add_final_fit(Forecast& forecast, const Dataset& data, const std::vector<Model>& models,
                   const FitOptions& options) {
    const auto slowest =
        std::ranges::max_element(forecast.models | std::views::take(models.size()), {}, &ModelForecast::seconds) -
        forecast.models.begin();
    const Model& model = models[static_cast<std::size_t>(slowest)];
    const auto seconds = extrapolated(
        data.targets().empty() ? data : data::target_of(data, 0), options.stop,
        [&, own = options](const Dataset& part, const auto& /*rows*/, const std::stop_token& deadline) mutable {
            own.stop = deadline;
            const Stopwatch stopwatch;
            fit_state(part, model, own);
            return Seconds{stopwatch.seconds(), 1};
        });
    const std::size_t fits = std::max<std::size_t>(data.targets().size(), 1);
    forecast.models.push_back({"final fit of " + model.name(), fits, 0,
                               seconds.value_or(Seconds())[0] * static_cast<double>(fits), !seconds});
    for (const Model& one : models) {
        const auto [shared, each] = fit_footprint(data, one);
        forecast.least_memory = std::max(forecast.least_memory, shared + each);
        const std::size_t peak = shared + std::min(forecast.threads, options.intervals.folds) * each;
        forecast.memory = std::max(forecast.memory, std::min(peak, options.memory > 0 ? options.memory : peak));
    }
}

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
        const Stopwatch stopwatch;
        const run::RunContext context = run::plan_run(data, models, usual.of(plan), usual.of(options));
        const double planning = stopwatch.seconds();
        result = study::forecast_run(context, options, shard);
        study::add_setup(result, planning);
    });
    return result;
}

}  // namespace foldspan
