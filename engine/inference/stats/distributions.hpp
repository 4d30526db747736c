#pragma once

#include "inference/stats/basics.hpp"

// Each distribution gives NaN for a NaN, or for an argument outside its range.

namespace foldspan::inference {

double normal_cdf(double z);
double normal_quantile(double p);

double student_cdf(double t, double freedom);
double student_quantile(double p, double freedom);

double beta_cdf(double x, double a, double b);
double beta_quantile(double p, double a, double b);

/// The chance of `x` or more.
double chi_square_tail(double x, double freedom);

/// The p at which a quantile bounds a two-sided interval of this level: 0.975 for 0.95.
constexpr double upper_end(double level) { return 0.5 + level / 2; }

/// The normal approximation, cut to the bounds.
Interval normal_interval(double centre, double error, double level, Interval bounds = {-HUGE_VAL, HUGE_VAL});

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
