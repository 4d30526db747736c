#include "base/parallel.hpp"
#include "resample/draws.hpp"
#include "run/execution.hpp"
#include "run/fitter.hpp"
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
std::optional<double> extrapolated_seconds(const run::RunContext& context, const run::Fitter& fitter,
                                           const std::stop_token& stop) {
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

/// The seconds for each of a sample of these tasks.
Timing time_each(const run::Fitter& fitter, std::size_t model, run::TaskKind kind,
                 std::span<const std::size_t> indices) {
    const Stopwatch stopwatch;
    // From the middle on, since forward splits grow.
    const std::span<const std::size_t> sample = indices.subspan(indices.size() / 2);
    std::size_t tried = 0;
    bool cut_short = false;
    try {
        while (tried < sample.size() && (tried == 0 || stopwatch.seconds() < enough_seconds)) {
            run::Block block{model, kind, std::vector<run::Entry>(std::min(fitter.width(), sample.size() - tried))};
            for (run::Entry& entry : block.entries) {
                entry.index = sample[tried++];
            }
            fitter.fill(block);
        }
    } catch (const Stopped&) {
        cut_short = true;
    }
    return {stopwatch.seconds() / static_cast<double>(std::max<std::size_t>(tried, 1)), cut_short};
}

/// The seconds of all that is missing of one model's `ranges`, one fit after another.
Timing time_fits(const run::RunContext& context, const run::Fitter& fitter, std::span<const run::TaskRange> ranges,
                 const std::stop_token& stop) {
    std::vector<std::size_t> splits = first_indices<std::size_t>(context.splitter.size());
    Timing split = time_each(fitter, ranges.front().model, run::TaskKind::plan, splits);
    if (split.cut_short) {
        const std::optional<double> seconds = extrapolated_seconds(context, fitter, stop);
        split = {std::max(split.seconds, seconds.value_or(0)), !seconds};
    }
    Timing all{.cut_short = split.cut_short};
    for (const run::TaskRange& range : ranges) {
        const auto add = [&](std::span<const std::size_t> indices) {
            const bool has_own_cost = range.kind != run::TaskKind::plan && range.kind != run::TaskKind::permutations;
            const Timing own = has_own_cost ? time_each(fitter, range.model, range.kind, indices) : split;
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
        const run::Fitter fitter(context, model, memory.splits_at_once, deadline.token());
        const double shared = stopwatch.seconds();
        with_threads(threads / lanes, [&] { all = time_fits(context, fitter, ranges, stop); });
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
