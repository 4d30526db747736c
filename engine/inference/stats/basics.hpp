#pragma once

#include <foldspan/result.hpp>

#include <span>

namespace foldspan::inference {

struct Interval {
    double low = undefined;
    double high = undefined;
};

/// Wilson's interval for a share seen in `trials`, which need not be whole. `quantile` is 1.96 for the usual 95%.
/// `extra` is a further variance, which does not depend on the share.
Interval wilson_interval(double share, double trials, double quantile, double extra = 0);

/// Throws Error unless the level lies between 0 and 1.
void check_level(double level);

/// 1 - 0.95 is a little above 0.05 in doubles, and p = 0.05 must not pass.
inline bool is_significant(double p, double level) { return p < 1 - level - 1e-12; }

/// Sets `p_adjusted` by Holm's method, over the comparisons that have a p.
void adjust_by_holm(std::span<Comparison> comparisons);

/// The quantile of sorted values, interpolated linearly as NumPy and R do by default. NaN if there are none.
double sorted_quantile(std::span<const double> sorted, double p);

/// The middle `level` of the values that are not NaN.
Interval percentile_interval(std::vector<double> values, double level);

/// (1 + the permuted scores that are as good as the observed one) / (1 + those that are not NaN); NaN if none is.
double permutation_p(double observed, std::span<const double> permuted, Better better);

/// Appends a phrase to a note.
void add_note(std::string& note, std::string_view phrase);

/// The two-sided p of a difference, from the share of its replicates on the rarer side of 0. Those within `slack` of 0
/// count for both sides, and NaN for neither. NaN if none is defined.
double percentile_p(std::span<const double> differences, double slack = 0);

/// Throws Error unless `control` is empty, or one of the `models`.
void check_control(const std::string& control, const std::vector<std::string>& models);
/// Keeps the pairs that hold `control`, or all if it is empty.
void keep_control_pairs(std::vector<Comparison>& comparisons, const std::string& control);

}  // namespace foldspan::inference
