#pragma once

#include "inference/stats/basics.hpp"

// For Wilson's interval, see basics.hpp.

namespace foldspan::inference {

/// The normal approximation, cut to [0, 1].
Interval wald_interval(double share, double trials, double level);

Interval clopper_pearson_interval(double share, double trials, double level);

/// The rows on which just one of two classifiers is right.
struct Disagreements {
    double only_a = 0;
    double only_b = 0;
    double rows = 0;  ///< All rows.
};

/// McNemar's two-sided test, by the binomial distribution, or by chi-square with the continuity correction.
double mcnemar_exact_p(const Disagreements& counts);
double mcnemar_chi_square_p(const Disagreements& counts);

/// Agresti and Min's interval for a's accuracy less b's. It keeps a width where the two never disagree.
Interval paired_share_interval(const Disagreements& counts, double level);

}  // namespace foldspan::inference
