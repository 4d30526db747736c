#pragma once

#include <foldspan/metric.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <span>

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

/// The place of the largest score, and the first of equals. It does not branch.
inline Index winner_of(std::span<const double> scores) {
    double best = scores[0];
    Index winner = 0;
    for (Index column = 1; column < scores.size(); ++column) {
        winner += static_cast<Index>(scores[column] > best) * (column - winner);
        best = std::max(best, scores[column]);
    }
    return winner;
}

/// The weight of the rows whose largest score is that of their class.
inline double weigh_hits(const Scored& scored) {
    double hits = 0;
    for (std::size_t row = 0; row < scored.outputs.rows; ++row) {
        hits += static_cast<double>(winner_of(scored.outputs[row]) == scored.truth[row]) * scored.weight(row);
    }
    return hits;
}

/// The ends of an interval may be infinite; nothing else may.
inline bool is_usable(Rows outputs, Output output) {
    // Zero times a finite number has no bit but its sign. A loop that could leave early would not be vectorised.
    std::uint64_t wrong = 0;
    for (const double value : std::span(outputs.data, outputs.rows * outputs.cols)) {
        wrong |= std::bit_cast<std::uint64_t>(0 * value) << 1U;
    }
    for (std::size_t row = 0; wrong != 0 && row < outputs.rows; ++row) {
        if (output != Output::quantiles || !std::isfinite(outputs[row][0]) || std::isnan(outputs[row][1]) ||
            std::isnan(outputs[row][2])) {
            return false;
        }
    }
    return true;
}

}  // namespace foldspan::metrics
