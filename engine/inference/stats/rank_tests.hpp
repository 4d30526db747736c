#pragma once

#include <foldspan/metric.hpp>
#include <foldspan/result.hpp>

#include <span>
#include <vector>

namespace foldspan::inference {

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

/// For each row, the share of the other class that it is rightly ranked against. Either side's mean is the AUC.
struct Placements {
    std::vector<double> positives;
    std::vector<double> negatives;
};

/// Of the positive class's scores, for two classes.
Placements placements(const Scored& scored);

/// Row by row; both are of the same rows.
Placements operator-(Placements a, const Placements& b);

/// DeLong's variance of an AUC, or of the difference of two. NaN unless each class has two rows.
double delong_variance(const Placements& rows);

}  // namespace foldspan::inference
