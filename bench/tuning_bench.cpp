// What steps and wrappers cost on one thread, for 10 x 10 folds of spectra shaped like the olive oils.

#include "base/matrix.hpp"
#include "support/spectra.hpp"

#include <foldspan/prepared.hpp>
#include <foldspan/spec.hpp>

#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

namespace foldspan::bench {
namespace {

void serve_all(const Model& model, const Dataset& data, std::span<const Split> splits) {
    const Labels labels = data.observations().labels();
    const auto prepared = prepare({.features = data.features(), .classes = labels.classes, .candidates = {&model, 1}});
    while (!splits.empty()) {
        const std::size_t width = std::min(prepared->block_width(), splits.size());
        std::vector<Matrix> outs(width);
        std::vector<Job> jobs(width);
        for (std::size_t i = 0; i < width; ++i) {
            outs[i] = Matrix(splits[i].test.size(), labels.classes);
            jobs[i] = {.split = &splits[i], .out = outs[i].mutable_view()};
        }
        prepared->predict(labels, jobs);
        benchmark::DoNotOptimize(outs.front().data());
        splits = splits.subspan(width);
    }
}

void outer_splits(benchmark::State& state, const char* spec) {
    const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
    const Dataset data = spectra(120, 570, 4);
    std::vector<Split> splits;
    for_each_split(data, KFold{}, 0, [&](std::size_t, std::size_t, const Split& split) { splits.push_back(split); });
    const Model model = parse_model(spec);
    for ([[maybe_unused]] auto iteration : state) {
        serve_all(model, data, splits);
    }
    state.SetItemsProcessed(state.iterations() * std::ssize(splits));
    state.SetLabel(spec);
}

BENCHMARK_CAPTURE(outer_splits, fixed, "plsda(components=15)");
BENCHMARK_CAPTURE(outer_splits, row_wise, "snv | savgol(deriv=1) | plsda(components=15)");
BENCHMARK_CAPTURE(outer_splits, msc, "msc | plsda(components=15)");
BENCHMARK_CAPTURE(outer_splits, select, "select(k=20) | plsda(components=15)");
BENCHMARK_CAPTURE(outer_splits, pca, "pca(components=20) | plsda(components=15)");
BENCHMARK_CAPTURE(outer_splits, probability, "plsda(components=15,probability=true)");
BENCHMARK_CAPTURE(outer_splits, nested, "plsda(components=1..15)");
BENCHMARK_CAPTURE(outer_splits, nested_ridge, "ridge");
BENCHMARK_CAPTURE(outer_splits, nested_probability, "plsda(components=1..15,probability=true)");

}  // namespace
}  // namespace foldspan::bench
