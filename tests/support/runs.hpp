#pragma once

#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <foldspan/batch.hpp>
#include <foldspan/json.hpp>

#include <numeric>

namespace foldspan::test {

/// The JSON without the facts about the machine.
inline std::string numbers_of(Result result) {
    result.run = {};
    return to_json(result);
}

/// Predicts the training rows' mean, after calling `on_fit`.
inline Model mean_model(const std::string& identity, const std::function<void(const Training&, Context&)>& on_fit = {},
                        bool thread_safe = true) {
    return make_model({.identity = identity, .regression = Output::values, .thread_safe = thread_safe},
                      [on_fit](const Training& training, Context& context) -> Predictor {
                          if (on_fit) {
                              on_fit(training, context);
                          }
                          const double mean = std::accumulate(training.targets.begin(), training.targets.end(), 0.0) /
                                              static_cast<double>(training.targets.size());
                          return [mean](Rows /*features*/, MutableRows out) { std::fill_n(out.data, out.rows, mean); };
                      });
}

/// The model without its fast path: every split and target gets a plain fit.
inline Model always_refitted(const Model& model) {
    return make_model(model.traits(), [model](const Training& training, Context& context) -> Predictor {
        return [fitted = std::shared_ptr<const Fitted>(model.learner().fit(training, context))](
                   Rows features, MutableRows out) { fitted->predict(features, out); };
    });
}

/// The splits that the plan makes of these rows where it does not look at their classes.
inline CustomSplits unstratified(const Dataset& data, const Plan& plan, std::uint64_t seed = 0) {
    const auto repeats = std::make_shared<std::vector<std::vector<Split>>>();
    std::vector<double> values(data.matrix().rows);
    std::iota(values.begin(), values.end(), 0.5);
    for_each_split(Dataset::regression(data.matrix(), values), plan, seed,
                   [&](std::size_t repeat, std::size_t /*fold*/, const Split& split) {
                       repeats->resize(repeat + 1);
                       repeats->back().push_back(split);
                   });
    return {std::vector(repeats->size(), repeats->front().size()),
            [repeats](std::size_t repeat, std::size_t fold) { return repeats->at(repeat).at(fold); }};
}

/// Options whose on_predictions spells every call out into `log`.
inline Options logging_predictions(Options options, std::string& log) {
    options.on_predictions = [&log](const SplitPredictions& split) {
        log += std::string(split.model) + ' ' + std::to_string(split.repeat) + ' ' + std::to_string(split.fold) + ':';
        const Rows outputs = split.scored.outputs;
        log.append(reinterpret_cast<const char*>(split.rows.data()), split.rows.size_bytes());
        log.append(reinterpret_cast<const char*>(outputs.data), outputs.rows * outputs.cols * sizeof(double));
    };
    return options;
}

}  // namespace foldspan::test
