#pragma once

#include "inference/stats/basics.hpp"
#include "metrics/catalogue.hpp"

#include <span>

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

/// The two-sided p-value of Wilcoxon's signed-rank test on a - b.
///
/// Differences that are zero or tied but for the rounding of their scores count as such; zeros and undefined pairs are
/// dropped, and with none left p is 1. Exact, ties included, up to 50 differences; normal beyond.
double signed_rank_p(std::span<const double> a, std::span<const double> b);

/// Fills in the mean ranks, Friedman's test with the correction for ties, and Nemenyi's critical difference, from the
/// scores. Where every data set ties all models, the statistic is 0 and p is 1.
void rank_across(Across& across, double level);

/// A quantile of the range of `count` standard normal draws: the studentised range with infinite freedom.
double normal_range_quantile(double p, std::size_t count);

/// DeLong's variance of an AUC, or of its difference from another on the same rows. NaN unless each of the two classes
/// has two rows.
double delong_variance(const Scored& scored, const std::optional<Scored>& other = {});

}  // namespace foldspan::inference
