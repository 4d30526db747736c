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
