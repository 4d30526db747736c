// The reducers' inner loops at each CPU level, and the whole cost of scoring a split.

#include "base/matrix.hpp"
#include "inference/summary/summary.hpp"
#include "kernels/reducers.hpp"
#include "metrics/scorer.hpp"
#include "resample/random.hpp"
#include "support/spectra.hpp"

#include <benchmark/benchmark.h>

namespace foldspan::bench {
namespace {

template <class Run>
void time_kernels(benchmark::State& state, Run run) {
    const auto level = static_cast<CpuLevel>(state.range(0));
    if (!cpu_supports(level)) {
        state.SkipWithError("this CPU lacks the level");
        return;
    }
    const kernels::ReducerKernels* kernels = &kernels::reducers_kernels(level);
    benchmark::DoNotOptimize(kernels);
    state.SetLabel(std::string(to_string(level)));
    Random random;
    std::vector<double> a(static_cast<std::size_t>(state.range(1)));
    std::vector<double> b(a.size());
    std::ranges::generate(a, [&] { return resample::normal(random); });
    std::ranges::generate(b, [&] { return resample::normal(random); });
    for ([[maybe_unused]] auto pass : state) {
        benchmark::DoNotOptimize(run(*kernels, a.data(), b.data(), a.size()));
    }
}

void moments(benchmark::State& state) {
    time_kernels(state, [](const kernels::ReducerKernels& kernels, const double* a, const double* /*b*/,
                           std::size_t count) { return kernels.moments(a, count); });
}

void error_sums(benchmark::State& state) {
    time_kernels(state, [](const kernels::ReducerKernels& kernels, const double* a, const double* b,
                           std::size_t count) { return kernels.error_sums(a, b, nullptr, count); });
}

void areas(benchmark::State& state) {
    time_kernels(state, [](const kernels::ReducerKernels& kernels, const double* a, const double* b,
                           std::size_t count) { return kernels.areas_by_counting(a, count, b, count); });
}

/// Noisy predictions on 10 x 20 folds. The arguments are the rows in a fold and the classes.
struct Folds {
    explicit Folds(const benchmark::State& state) {
        const auto classes = static_cast<std::size_t>(state.range(1));
        study.observations = std::make_shared<Observations>(
            spectra(10 * static_cast<std::size_t>(state.range(0)), 1, classes).observations());
        const resample::Splitter splitter(*study.observations, KFold{.repeats = 20}, 0);
        study.plan = splitter.shape();
        inference::resolve_statistics(study, {});
        output = classes > 0 ? Output::scores : Output::values;
        const std::size_t width = output_width(output, classes);
        Random random;
        for (const Split& split : splitter.splits(0, splitter.size())) {
            metrics::HeldOut& held_out = outcomes.emplace_back().held_out;
            held_out.rows = split.test;
            for (std::size_t at = 0; at < split.test.size() * width; ++at) {
                const bool is_truth =
                    study.observations->targets[split.test[at / width]] == static_cast<double>(at % width);
                held_out.outputs.push_back(resample::normal(random) + (is_truth ? 2 : 0));
            }
        }
    }

    void score_all() {
        const metrics::Scorer scorer(study.observations->labels(), output, {}, study.cpu);
        for (metrics::SplitOutcome& outcome : outcomes) {
            metrics::HeldOut& held_out = outcome.held_out;
            const std::size_t rows = held_out.rows.size();
            held_out.predicted =
                metrics::predicted_from({held_out.outputs.data(), rows, held_out.outputs.size() / rows}, output);
            scorer.score(outcome);
        }
    }

    metrics::StudyInfo study;
    Output output;
    std::vector<metrics::SplitOutcome> outcomes;
};

void count_splits(benchmark::State& state, const Folds& folds) {
    state.counters["per_split"] = {static_cast<double>(folds.outcomes.size()),
                                   benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void score_splits(benchmark::State& state) {
    Folds folds(state);
    for ([[maybe_unused]] auto pass : state) {
        folds.score_all();
    }
    count_splits(state, folds);
}

void summarise_splits(benchmark::State& state) {
    Folds folds(state);
    folds.score_all();
    for ([[maybe_unused]] auto pass : state) {
        std::vector<metrics::ModelOutcomes> outcomes{{folds.study, {"model", "model", folds.output}}};
        for (const metrics::SplitOutcome& outcome : folds.outcomes) {
            outcomes[0].add(outcome);
        }
        benchmark::DoNotOptimize(inference::summarise(folds.study, std::move(outcomes)));
    }
    count_splits(state, folds);
}

BENCHMARK(moments)->ArgsProduct({{0, 1}, {2000}});
BENCHMARK(error_sums)->ArgsProduct({{0, 1}, {2000}});
BENCHMARK(areas)->ArgsProduct({{0, 1}, {20, 100}});
BENCHMARK(score_splits)->ArgsProduct({{40, 2000}, {0, 4}});
BENCHMARK(summarise_splits)->ArgsProduct({{40, 2000}, {0, 4}});

}  // namespace
}  // namespace foldspan::bench
