#pragma once

#include <span>

namespace foldspan::inference {

/// The two-sided p-value of Wilcoxon's signed-rank test on a - b.
///
/// Differences that are zero or tied but for the rounding of their scores count as such; zeros and undefined pairs are
/// dropped, and with none left p is 1. Exact, ties included, up to 50 differences; normal beyond.
double signed_rank_p(std::span<const double> a, std::span<const double> b);

}  // namespace foldspan::inference
