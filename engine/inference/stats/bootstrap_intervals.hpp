#pragma once

#include "inference/stats/basics.hpp"

// Replicates that are NaN are skipped. For the percentile interval, see basics.hpp.

namespace foldspan::inference {

/// The percentile interval, mirrored about the estimate.
Interval basic_interval(double estimate, std::vector<double> replicates, double level);

/// Efron's acceleration, from the skewness of leave-out scores; 0 where they do not vary.
double acceleration(std::vector<double> jackknife);

/// Efron's bias-corrected and accelerated interval. A replicate that equals the estimate counts half on each side.
/// Undefined where all replicates lie on one side of the estimate.
Interval bca_interval(double estimate, std::vector<double> replicates, double acceleration, double level);

}  // namespace foldspan::inference
