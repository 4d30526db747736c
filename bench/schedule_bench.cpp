// What the scheduler and the journal cost, how runs scale, and how much memory they take.

#include "base/clocks.hpp"
#include "base/parallel.hpp"
#include "run/execution.hpp"
#include "run/fitting/fitter.hpp"
#include "support/spectra.hpp"

#include <foldspan/json.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/trees.hpp>

#include <benchmark/benchmark.h>
#include <unistd.h>

#include <fstream>
#include <thread>

using namespace foldspan;
namespace fs = std::filesystem;

namespace {

std::size_t argument(const benchmark::State& state, std::size_t position = 0) {
    return static_cast<std::size_t>(state.range(position));
}

benchmark::Counter time_for_each(std::size_t items) {
    return {static_cast<double>(items), benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

double seconds_of(const std::function<void()>& work) {
    const Stopwatch stopwatch;
    work();
    return stopwatch.seconds();
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

/// Times two forms of a run by turns, so that a drifting machine slows both alike.
void compare(benchmark::State& state, const std::function<void()>& first, const std::function<void()>& second) {
    std::vector<double> firsts;
    std::vector<double> seconds;
    std::vector<double> ratios;
    for ([[maybe_unused]] auto turn : state) {
        firsts.push_back(seconds_of(first));
        seconds.push_back(seconds_of(second));
        ratios.push_back(firsts.back() / seconds.back());
    }
    state.counters = {{"first_s", median(firsts)}, {"second_s", median(seconds)}, {"ratio", median(ratios)}};
}

/// A checkpoint folder below the working directory, since the temporary one may be held in memory.
struct Scratch {
    fs::path folder = "bench-checkpoint-" + std::to_string(::getpid());
    ~Scratch() {
        std::error_code ignored;
        fs::remove_all(folder, ignored);
    }
};

/// Linux keeps the process's peak, and lets it be reset.
void reset_peak_memory() { std::ofstream("/proc/self/clear_refs") << "5"; }

double peak_megabytes() {
    std::ifstream status("/proc/self/status");
    double kibibytes = 0;
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    status >> kibibytes;
    return kibibytes * 1024 / 1e6;
}

/// All of evaluate() around a fit that costs next to nothing: drawing, scheduling, scoring, gathering, intervals.
void overhead(benchmark::State& state) {
    const Dataset data = bench::spectra(20, 4, 0);
    constexpr std::size_t repeats = 5000;
    for ([[maybe_unused]] auto turn : state) {
        benchmark::DoNotOptimize(evaluate(data, {baseline()}, KFold{10, repeats}, {.threads = argument(state)}));
    }
    state.counters["per_split"] = time_for_each(10 * repeats);
}
BENCHMARK(overhead)->ArgName("threads")->Arg(1)->Arg(2)->UseRealTime()->Unit(benchmark::kMillisecond);

/// What one process must do for every block of all threads and ranks: hand it out, journal it, gather it.
/// Blocks hold one split, or with a width of 100 that many.
void tracker(benchmark::State& state) {
    constexpr std::size_t splits = 100'000;
    const Dataset data = bench::spectra(400, 4, 4);
    const run::RunContext context = run::plan_run(data, {baseline()}, KFold{10, splits / 10}, {});
    run::Block sample{0, run::TaskKind::plan, std::vector<run::Entry>(1)};
    run::BlockFitter(context, 0, {}, {}).fill(sample);
    for ([[maybe_unused]] auto turn : state) {
        const Scratch scratch;
        run::Checkpoint checkpoint = run::Checkpoint::resume(scratch.folder, context.spec, {}, {});
        run::WorkTracker books(context.spec, checkpoint, {.block_seconds = 0});
        while (std::optional<run::Block> block = books.claim(0, {argument(state)}, false)) {
            for (run::Entry& entry : block->entries) {
                entry.outcome = sample.entries[0].outcome;
            }
            books.deliver(std::move(*block));
            books.gather();
        }
    }
    state.counters["per_block"] = time_for_each(splits / argument(state));
}
BENCHMARK(tracker)->ArgName("width")->Arg(1)->Arg(100)->UseRealTime()->Unit(benchmark::kMillisecond);

struct Study {
    std::size_t rows = 0;
    std::size_t features = 0;
    std::size_t classes = 0;
    std::vector<Model> models;
    Plan plan;

    [[nodiscard]] Dataset data() const { return bench::spectra(rows, features, classes); }
};

Study few_splits() { return {400, 2000, 4, {forest({.trees = 3500})}, KFold{3, 1}}; }
Study cheap_and_dear() {
    return {400, 2000, 4, {ridge(), forest(), plsda({.components = 10}), baseline()}, KFold{10, 6}};
}
Study plsda_bootstrap() { return {400, 2000, 4, {plsda({.components = 10})}, Bootstrap{8000}}; }
Study tall_ridge() { return {20000, 200, 0, {ridge()}, KFold{10, 30}}; }
Study tiny_fits() { return {100, 10, 0, {ridge()}, KFold{10, 20000}}; }

/// `ratio` is the speed-up.
void two_threads(benchmark::State& state, Study (*make)()) {
    const Study study = make();
    const Dataset data = study.data();
    compare(
        state, [&] { evaluate(data, study.models, study.plan, {.threads = 1}); },
        [&] { evaluate(data, study.models, study.plan, {.threads = 2}); });
}

/// The most that `ratio` can be here and now: two threads of bare arithmetic, which share nothing.
void two_threads_ceiling(benchmark::State& state) {
    const auto spin = [] {
        Random random;
        for (int draw = 0; draw < 400'000'000; ++draw) {
            benchmark::DoNotOptimize(random.next());
        }
    };
    compare(
        state,
        [&] {
            spin();
            spin();
        },
        [&] {
            const std::jthread other(spin);
            spin();
        });
}
BENCHMARK(two_threads_ceiling)->Iterations(5)->UseRealTime()->Unit(benchmark::kMillisecond);

/// `ratio` is the time with a new checkpoint over the time without, on two threads.
void checkpoint(benchmark::State& state, Study (*make)()) {
    const Study study = make();
    const Dataset data = study.data();
    const Scratch scratch;
    std::size_t runs = 0;
    const auto saving = [&] { return Options{.threads = 2, .checkpoint = scratch.folder / std::to_string(runs++)}; };
    compare(
        state, [&] { evaluate(data, study.models, study.plan, saving()); },
        [&] { evaluate(data, study.models, study.plan, {.threads = 2}); });
}

/// The checks, the shared work and the summary: all of a run but its fits.
double seconds_around_fits(const Study& study, const Dataset& data, std::size_t threads) {
    double seconds = 0;
    with_threads(threads, [&] {
        const Stopwatch checks;
        const run::RunContext context = run::plan_run(data, study.models, study.plan, {});
        run::Checkpoint none;
        run::WorkTracker books(context.spec, none, {});
        seconds = checks.seconds();
        for (std::size_t model = 0; model < study.models.size(); ++model) {
            std::optional<run::BlockFitter> fitter;
            seconds += seconds_of([&] { fitter.emplace(context, model, run::Allowance{256}, std::stop_token()); });
            while (std::optional<run::Block> block =
                       fitter ? books.claim(model, fitter->widths(), false) : std::nullopt) {
                fitter->fill(*block);
                books.deliver(std::move(*block));
                books.gather();
            }
        }
        seconds += seconds_of([&] { benchmark::DoNotOptimize(books.take_result()); });
    });
    return seconds;
}

/// `outside_fits` is that part's share of a run on one thread. A second thread halves what is parallel in it, and
/// `serial` is the rest.
void serial_share(benchmark::State& state, Study (*make)()) {
    const Study study = make();
    const Dataset data = study.data();
    std::vector<double> outside;
    std::vector<double> serial;
    for ([[maybe_unused]] auto turn : state) {
        const double total = seconds_of([&] { evaluate(data, study.models, study.plan, {.threads = 1}); });
        const double one = seconds_around_fits(study, data, 1);
        outside.push_back(one / total);
        serial.push_back((2 * seconds_around_fits(study, data, 2) - one) / total);
    }
    state.counters = {{"outside_fits", median(outside)}, {"serial", median(serial)}};
}

#define FOLDSPAN_STUDY(measure, study, turns) \
    BENCHMARK_CAPTURE(measure, study, study)->Iterations(turns)->UseRealTime()->Unit(benchmark::kMillisecond)
#define FOLDSPAN_STUDIES(measure, turns)             \
    FOLDSPAN_STUDY(measure, few_splits, turns);      \
    FOLDSPAN_STUDY(measure, cheap_and_dear, turns);  \
    FOLDSPAN_STUDY(measure, plsda_bootstrap, turns); \
    FOLDSPAN_STUDY(measure, tall_ridge, turns);      \
    FOLDSPAN_STUDY(measure, tiny_fits, turns)
FOLDSPAN_STUDIES(two_threads, 5);
FOLDSPAN_STUDIES(checkpoint, 5);
FOLDSPAN_STUDIES(serial_share, 3);

Model linear_model(const benchmark::State& state) { return argument(state) == 0 ? ridge() : pls({.components = 10}); }

/// `ratio` is the time for 1,000,000 rows of 50 features over that for 100,000.
void ten_times_the_rows(benchmark::State& state) {
    const Dataset large = bench::spectra(1'000'000, 50, 0);
    const Dataset small = bench::spectra(100'000, 50, 0);
    const auto run = [&](const Dataset& data) { evaluate(data, {linear_model(state)}, KFold{10, 10}, {.threads = 2}); };
    compare(state, [&] { run(large); }, [&] { run(small); });
}
BENCHMARK(ten_times_the_rows)->ArgName("pls")->Arg(0)->Arg(1)->Iterations(3)->UseRealTime()->Unit(benchmark::kSecond);

/// `ratio` is the time for 20,000 splits of 1000 rows over that for 2000.
void ten_times_the_splits(benchmark::State& state) {
    const Dataset data = bench::spectra(1000, 50, 0);
    const auto run = [&](std::size_t repeats) {
        evaluate(data, {linear_model(state)}, KFold{10, repeats}, {.threads = 2});
    };
    compare(state, [&] { run(2000); }, [&] { run(200); });
}
BENCHMARK(ten_times_the_splits)->ArgName("pls")->Arg(0)->Arg(1)->Iterations(3)->UseRealTime()->Unit(benchmark::kSecond);

/// The process's peak, with the data and the writing of the JSON, beside what a dry run foresees.
void peak_memory(benchmark::State& state, Study (*make)()) {
    const Study study = make();
    for ([[maybe_unused]] auto turn : state) {
        reset_peak_memory();
        const Dataset data = study.data();
        std::ofstream nowhere("/dev/null");
        write_json(nowhere, evaluate(data, study.models, study.plan, {.threads = 2}));
        const double peak = peak_megabytes();
        const std::size_t foreseen = forecast(data, study.models, study.plan, {.threads = 2}).memory;
        state.counters = {{"peak_MB", peak},
                          {"foreseen_MB", static_cast<double>(foreseen) / 1e6},
                          {"matrix_MB", static_cast<double>(study.rows * study.features * sizeof(double)) / 1e6}};
    }
}

Study million_splits() { return {100, 10, 2, {ridge()}, KFold{10, 100'000}}; }
Study million_rows() { return {1'000'000, 50, 0, {ridge()}, Bootstrap{1000}}; }
FOLDSPAN_STUDY(peak_memory, million_splits, 1);
FOLDSPAN_STUDY(peak_memory, million_rows, 1);

}  // namespace
