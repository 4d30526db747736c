#pragma once

#include <foldspan/matrix.hpp>

#include <vector>

namespace foldspan::models {

/// Probabilities from class scores: softmax(slope x score + offset), with one slope and an offset for each class.
/// For two classes this is Platt's scaling.
struct Softmax {
    std::vector<double> means;  ///< Taken off the scores first.
    double slope = 0;
    std::vector<double> offsets;

    /// Turns scores into probabilities, in place.
    void apply(MutableRows scores) const;
};

/// Minimises the log loss. Targets are smoothed by Platt's rule, so that separable scores get a finite slope, and the
/// slope is never negative. `truth` holds a class index for each row of `scores`.
Softmax fit_softmax(Rows scores, std::span<const double> truth, bool balance);

}  // namespace foldspan::models
