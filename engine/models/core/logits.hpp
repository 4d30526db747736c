#pragma once

#include <algorithm>
#include <cmath>
#include <span>

namespace foldspan::models {

/// For a class that the training rows lack. Its probability is 0, and unlike an infinity it can be saved.
inline constexpr double absent_logit = -1e30;

/// The softmax, in place. `with_log`, it returns the logarithm of its divisor, for a log loss that cannot underflow.
inline double to_probabilities(std::span<double> logits, bool with_log = false) {
    const double top = std::ranges::max(logits);
    double sum = 0;
    for (double& logit : logits) {
        logit = logit - top == 0 ? 1 : std::exp(logit - top);
        sum += logit;
    }
    for (double& logit : logits) {
        logit /= sum;
    }
    return with_log ? top + std::log(sum) : 0;
}

}  // namespace foldspan::models
