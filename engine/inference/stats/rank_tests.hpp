#pragma once

#include "metrics/catalogue.hpp"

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

/// The rows that share a positive row's score, or those between two such scores. Each array has the negative rows
/// first, then the positive ones.
struct Tie {
    std::array<double, 2> rows{};
    std::array<double, 2> so_far{};  ///< With this score or a higher one.
    std::array<double, 2> influence{};
};

/// One class ranked against the rest. Empty if either side has no rows.
struct Ties {
    std::vector<Tie> ties;      ///< Above the top positive score, at it, between it and the next, and so on.
    std::vector<Index> places;  ///< For each row: twice its tie, plus 1 if it is positive.
};

Ties ties_of(std::span<const double> truth, std::size_t label, std::span<const double> scores);
Ties ties_of(const Scored& scored, std::size_t label);

struct RankingInfluence {
    double area = undefined;
    std::vector<double> rows;  ///< The area's derivative by each row's weight.
};

/// For the AUC or the average precision, as metrics::ranking_areas() defines them.
RankingInfluence ranking_influence(const Scored& scored, metrics::MetricId id);

/// DeLong's variance of an AUC, or of its difference from another on the same rows. NaN unless each of the two classes
/// has two rows.
double delong_variance(const Scored& scored, const std::optional<Scored>& other = {});

}  // namespace foldspan::inference
