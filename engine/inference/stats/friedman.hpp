#pragma once

#include <foldspan/result.hpp>

namespace foldspan::inference {

/// Fills in the mean ranks, Friedman's test with the correction for ties, and Nemenyi's critical difference, from the
/// scores. Where every data set ties all models, the statistic is 0 and p is 1.
void rank_across(Across& across, double level);

/// A quantile of the range of `count` standard normal draws: the studentised range with infinite freedom.
double normal_range_quantile(double p, std::size_t count);

}  // namespace foldspan::inference
