// Forests and boosting on the fast path and by plain refits: one thread, the time of one fit of ten-fold CV.
#include "base/matrix.hpp"
#include "support/spectra.hpp"

#include <foldspan/prepared.hpp>
#include <foldspan/trees.hpp>

#include <benchmark/benchmark.h>
#include <oneapi/tbb/global_control.h>

namespace foldspan::bench {
namespace {

/// The ranks of the fast path are made before the clock starts; `rank` times them.
void fit(benchmark::State& state, const Model& model, std::unique_ptr<Prepared> (*path)(const Preparation&)) {
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 1);
    const auto classes = static_cast<std::size_t>(state.range(2));
    const Dataset data =
        spectra(static_cast<std::size_t>(state.range(0)), static_cast<std::size_t>(state.range(1)), classes);
    std::vector<Split> splits;
    for_each_split(data, KFold{.repeats = 1}, 0, [&](auto, auto, const Split& split) { splits.push_back(split); });
    const auto prepared = path({.features = data.features(), .classes = classes, .candidates = {&model, 1}});
    std::size_t index = 0;
    for ([[maybe_unused]] auto iteration : state) {
        const Split& split = splits[index++ % splits.size()];
        Matrix out(split.test.size(), std::max<std::size_t>(classes, 1));
        Job job{.split = &split, .context = {.random = Random(index)}, .out = out.mutable_view()};
        prepared->predict(data.observations().labels(), {&job, 1});
        benchmark::DoNotOptimize(out.data());
    }
}

void rank(benchmark::State& state) {
    const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 1);
    const Dataset data = spectra(static_cast<std::size_t>(state.range(0)), static_cast<std::size_t>(state.range(1)), 0);
    const Model model = forest();
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(prepare({.features = data.features(), .candidates = {&model, 1}}));
    }
}

void shapes(benchmark::internal::Benchmark* cases) {
    cases->ArgNames({"rows", "cols", "classes"})->Unit(benchmark::kMillisecond);
    cases->Args({400, 2000, 4})->Args({3000, 100, 4})->Args({442, 10, 0});
}

BENCHMARK_CAPTURE(fit, forest_fast, forest(), prepare)->Apply(shapes);
BENCHMARK_CAPTURE(fit, forest_plain, forest(), prepare_plain)->Apply(shapes);
BENCHMARK_CAPTURE(fit, boost_fast, boost(), prepare)->Args({400, 200, 0})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fit, boost_plain, boost(), prepare_plain)->Args({400, 200, 0})->Unit(benchmark::kMillisecond);
BENCHMARK(rank)->Args({400, 2000})->Args({3000, 100})->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace foldspan::bench
