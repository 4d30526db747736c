// Ridge and PLS through evaluate() on one thread, so shared work, splitting and scoring all count.
// `per_fit` is the time for one outer split.

#include "support/spectra.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/spec.hpp>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace foldspan::bench {
namespace {

struct Shape {
    std::size_t rows = 0;
    std::size_t cols = 0;
    std::size_t classes = 0;

    bool operator==(const Shape&) const = default;
};

constexpr Shape wide_values{400, 2000, 0};
constexpr Shape wide_classes{400, 2000, 4};
constexpr Shape tall_values{20000, 200, 0};
constexpr Shape tall_classes{20000, 200, 4};
constexpr KFold twenty_repeats{.folds = 10, .repeats = 20};
constexpr KFold one_repeat{.folds = 10, .repeats = 1};

/// Keeps the latest data, which take longer to make than to evaluate.
const Dataset& data_of(Shape shape) {
    static Shape latest;
    static std::optional<Dataset> data;
    if (std::exchange(latest, shape) != shape) {
        data.reset();
        data = spectra(shape.rows, shape.cols, shape.classes);
    }
    return *data;
}

void time_model(benchmark::State& state, const Dataset& data, const Model& model, const Plan& plan) {
    Options options;
    options.threads = 1;
    Result result;
    for ([[maybe_unused]] auto iteration : state) {
        result = evaluate(data, {model}, plan, options);
    }
    using benchmark::Counter;
    state.counters["per_fit"] = {static_cast<double>(result.plan.splits),
                                 Counter::kIsIterationInvariantRate | Counter::kInvert};
    state.counters["fallbacks"] = static_cast<double>(result.run.fallbacks);
}

void add(const std::string& name, Shape shape, const Model& model, const Plan& plan) {
    const auto run = [=](benchmark::State& state) { time_model(state, data_of(shape), model, plan); };
    benchmark::RegisterBenchmark(name.c_str(), run)->Unit(benchmark::kMillisecond)->MeasureProcessCPUTime();
}

/// The same model, with nothing but fit() and predict().
Model without_fast_path(const Model& model) {
    return make_model(model.traits(), [model](const Training& training, Context& context) -> Predictor {
        const std::shared_ptr<const Fitted> fitted = model.learner().fit(training, context);
        return [fitted](Rows features, MutableRows out) { fitted->predict(features, out); };
    });
}

void add_paths(const std::string& name, Shape shape, const std::string& spec, bool bootstrap = false) {
    const Model model = parse_model(spec);
    add(name + "/fast", shape, model, bootstrap ? Plan(Bootstrap{200}) : Plan(twenty_repeats));
    add(name + "/plain", shape, without_fast_path(model), bootstrap ? Plan(Bootstrap{10}) : Plan(one_repeat));
}

void add_fast_beside_plain() {
    add_paths("ridge_wide", wide_values, "ridge(alpha=1)");
    add_paths("ridge_wide_bootstrap", wide_values, "ridge(alpha=1)", true);
    add_paths("ridge_wide_scaled", wide_values, "scale | ridge(alpha=1)");
    add_paths("plsda_wide", wide_classes, "plsda(components=10)");
    add_paths("plsda_wide_bootstrap", wide_classes, "plsda(components=10)", true);
    add_paths("plsda_wide_scaled", wide_classes, "scale | plsda(components=10)");
    add_paths("ridge_tall", tall_values, "ridge(alpha=1)");
    add_paths("ridge_tall_bootstrap", tall_values, "ridge(alpha=1)", true);
    add_paths("plsda_tall", tall_classes, "plsda(components=10)");
    add_paths("plsda_tall_scaled", tall_classes, "scale | plsda(components=10)");
}

void add_tuning() {
    std::string alphas;
    for (int step = 0; step < 20; ++step) {
        alphas += fmt::format("{}{:.3g}", step > 0 ? "," : "", std::pow(10, 2 - step / 4.0));
    }
    add("tuning/plsda_10", wide_classes, parse_model("plsda(components=10)"), twenty_repeats);
    add("tuning/plsda_1_to_15", wide_classes, parse_model("plsda(components=1..15)"), twenty_repeats);
    add("tuning/ridge_1_alpha", wide_values, parse_model("ridge(alpha=1)"), twenty_repeats);
    add("tuning/ridge_20_alphas", wide_values, parse_model("ridge(alpha=[" + alphas + "])"), twenty_repeats);
    add("tuning/ridge_default", wide_values, parse_model("ridge"), twenty_repeats);
}

[[maybe_unused]] const bool added = (add_fast_beside_plain(), add_tuning(), true);

}  // namespace
}  // namespace foldspan::bench
