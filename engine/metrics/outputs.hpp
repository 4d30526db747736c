#pragma once

#include <foldspan/metric.hpp>

namespace foldspan::metrics {

constexpr bool has_sets(Output output) {
    return output == Output::scores_and_sets || output == Output::probabilities_and_sets;
}

/// Whether the first columns hold a score or a probability for each class.
constexpr bool has_scores(Output output) { return output != Output::values && output != Output::quantiles; }

constexpr bool has_probabilities(Output output) {
    return output == Output::probabilities || output == Output::probabilities_and_sets;
}

/// What a model writes once it has prediction intervals or sets.
constexpr Output with_intervals(Output output) {
    if (!has_scores(output)) {
        return Output::quantiles;
    }
    return has_probabilities(output) ? Output::probabilities_and_sets : Output::scores_and_sets;
}

/// The output to which every metric for this many classes applies.
constexpr Output fullest_output(std::size_t classes) {
    return classes > 0 ? Output::probabilities_and_sets : Output::quantiles;
}

}  // namespace foldspan::metrics
