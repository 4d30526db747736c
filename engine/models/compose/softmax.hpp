#pragma once

#include <foldspan/matrix.hpp>

#include <vector>

namespace foldspan::models {

/// Probabilities from class scores: softmax(slope x score + offset), with one slope and an offset for each class.
/// For two classes this is Platt's scaling.
class Softmax {
public:
    /// Minimises the log loss. Targets are smoothed by Platt's rule, so that separable scores get a finite slope, and
    /// the slope is never negative. `truth` holds a class index for each row of `scores`.
    Softmax(Rows scores, std::span<const double> truth, bool balance);

    /// Turns scores into probabilities, in place.
    void apply(MutableRows scores) const;

private:
    std::vector<double> means_;  ///< Taken off the scores first.
    double slope_ = 0;
    std::vector<double> offsets_;
};

}  // namespace foldspan::models
