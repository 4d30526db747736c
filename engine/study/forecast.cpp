#include "base/parallel.hpp"
#include "run/execution.hpp"
#include "run/fitter.hpp"

#include <foldspan/batch.hpp>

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

struct Trial {
    double shared_seconds = 0;
    double seconds_each = 0;
    bool cut_short = false;
};

/// Times the shared work on all threads, and a sample of splits on one.
Trial try_model(const run::RunContext& context, std::size_t model, const run::MemoryPlan& memory,
                const std::stop_token& stop) {
    const Deadline deadline(stop);
    const std::size_t splits = context.splitter.size();
    Trial trial;
    Stopwatch stopwatch;
    std::optional<run::Fitter> fitter;
    std::size_t tried = 0;
    try {
        fitter.emplace(context, model, memory.splits_at_once, deadline.token());
        trial.shared_seconds = stopwatch.seconds();
        stopwatch = {};
        with_threads(1, [&] {
            while (tried < splits && stopwatch.seconds() < enough_seconds) {
                run::Block block{model, run::TaskKind::plan,
                                 std::vector<run::Entry>(std::min(fitter->width(), splits - tried))};
                for (run::Entry& entry : block.entries) {
                    // From the middle on, since forward splits grow.
                    entry.index = (splits / 2 + tried++) % splits;
                }
                fitter->fill(block);
            }
        });
    } catch (const Stopped&) {
        if (stop.stop_requested()) {
            throw;
        }
        trial.cut_short = true;
    }
    if (fitter) {
        trial.seconds_each = stopwatch.seconds() / static_cast<double>(tried);
    } else {
        trial.shared_seconds = stopwatch.seconds();
    }
    return trial;
}

Forecast forecast_run(const run::RunContext& context, const Options& options, Shard shard) {
    const run::MemoryPlan memory = run::plan_memory(context, options.memory, shard.count == 1);
    const run::Checkpoint checkpoint =
        options.checkpoint.empty() ? run::Checkpoint()
                                   : run::Checkpoint::inspect(options.checkpoint, context.spec, shard, options.stop);
    const std::size_t threads = current_threads();
    Forecast forecast{std::vector<ModelForecast>(context.models.size()), threads, memory.peak(threads), memory.least()};
    const bool all_predictions = static_cast<bool>(options.on_predictions);
    for (const run::TaskRange& range : run::list_tasks(context.spec, checkpoint, shard, all_predictions)) {
        forecast.models[range.model].fits += range.missing.size() * range.fits_each;
        forecast.models[range.model].reused += range.reused * range.fits_each;
    }
    for (std::size_t index = 0; index < context.models.size(); ++index) {
        ModelForecast& model = forecast.models[index];
        model.name = context.models[index].name();
        if (model.fits > 0) {
            const Trial trial = try_model(context, index, memory, options.stop);
            const std::size_t lanes =
                context.models[index].traits().thread_safe ? std::min(model.fits, memory.calls(index, threads)) : 1;
            model.seconds = trial.shared_seconds +
                            trial.seconds_each * static_cast<double>(model.fits) / static_cast<double>(lanes);
            model.lower_bound = trial.cut_short;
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
    Forecast result;
    with_threads(options.threads,
                 [&] { result = study::forecast_run(run::plan_run(data, models, plan, options), options, shard); });
    return result;
}

}  // namespace foldspan
