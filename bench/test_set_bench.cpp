#include "inference/test_set/resample_scorer.hpp"
#include "metrics/scorer.hpp"
#include "resample/random.hpp"

#include <foldspan/score.hpp>

#include <benchmark/benchmark.h>

#include <cmath>

namespace foldspan {
namespace {

/// Two classes of equal size, with probabilities that rank them with an AUC near 0.86.
PredictionTable predictions(std::size_t rows) {
    Random random(0, "test set benchmark");
    PredictionTable table{.classes = {"0", "1"}};
    for (std::size_t row = 0; row < rows; ++row) {
        const double truth = random.below(2);
        const double probability = 1 / (1 + std::exp(0.75 - 1.5 * truth - resample::normal(random)));
        table.truth.push_back(truth);
        table.prediction.push_back(probability > 0.5 ? 1 : 0);
        table.probabilities.insert(table.probabilities.end(), {1 - probability, probability});
    }
    return table;
}

Observations observations_of(const PredictionTable& table) {
    Observations observations{.targets = table.truth, .classes = table.classes, .positive = 1};
    for (Index row = 0; row < table.truth.size(); ++row) {
        observations.units.push_back(row);
    }
    return observations;
}

/// Items are resamples, each scored for every metric, on one thread.
void resamples_recomputed(benchmark::State& state) {
    const auto rows = static_cast<Index>(state.range(0));
    const PredictionTable table = predictions(rows);
    const Observations observations = observations_of(table);
    const metrics::Scorer scorer(observations.labels(), Output::probabilities, {}, default_cpu_level());
    const Rows outputs{table.probabilities.data(), rows, 2};
    Random random;
    for ([[maybe_unused]] auto iteration : state) {
        metrics::SplitOutcome outcome;
        metrics::HeldOut& drawn = outcome.held_out;
        for (Index draw = 0; draw < rows; ++draw) {
            const Index row = drawn.rows.emplace_back(random.below(rows));
            drawn.predicted.push_back(table.prediction[row]);
            drawn.outputs.insert(drawn.outputs.end(), outputs[row].begin(), outputs[row].end());
        }
        scorer.score(outcome);
        benchmark::DoNotOptimize(outcome.record.data());
    }
    state.SetItemsProcessed(state.iterations());
}

void resamples_from_counts(benchmark::State& state, CpuLevel cpu) {
    if (!cpu_supports(cpu)) {
        state.SkipWithError("this CPU lacks the level");
        return;
    }
    const PredictionTable table = predictions(static_cast<std::size_t>(state.range(0)));
    const Observations observations = observations_of(table);
    const metrics::HeldOut held_out{observations.units, table.prediction, table.probabilities};
    const inference::ResampleScorer scorer({observations, Output::probabilities, {&held_out, 1}}, {}, cpu);
    inference::UnitCounts counts(table.truth.size(), cpu);
    std::vector<double> records(kernels::resample_lanes * scorer.width());
    std::size_t batch = 0;
    for ([[maybe_unused]] auto iteration : state) {
        counts.draw(Random(), batch++);
        scorer.score(counts, {records.data(), kernels::resample_lanes, scorer.width()});
        benchmark::DoNotOptimize(records.data());
    }
    state.SetItemsProcessed(static_cast<std::int64_t>(batch * kernels::resample_lanes));
}

/// All of score(): sorting, 2000 resamples, the jackknife, intervals and plots.
void score_with_bca(benchmark::State& state) {
    const PredictionTable table = predictions(static_cast<std::size_t>(state.range(0)));
    const ScoreOptions options{.statistics = {.interval = "bca"}, .threads = 1};
    for ([[maybe_unused]] auto iteration : state) {
        benchmark::DoNotOptimize(score(table, options));
    }
    state.SetItemsProcessed(state.iterations() * static_cast<std::int64_t>(options.statistics.resamples));
}

BENCHMARK(resamples_recomputed)->Arg(1000)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(resamples_from_counts, baseline, CpuLevel::baseline)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(resamples_from_counts, avx2, CpuLevel::avx2)->Arg(1000)->Arg(100'000)->Unit(benchmark::kMillisecond);
BENCHMARK(score_with_bca)->Arg(1000)->Arg(100'000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace foldspan
