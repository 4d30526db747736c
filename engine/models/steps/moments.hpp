#pragma once

#include <foldspan/matrix.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace foldspan::models {

/// Whether values with this mean and population variance differ by rounding at most. Units never matter.
inline bool is_constant(double mean, double variance) {
    constexpr double rounding = 16 * std::numeric_limits<double>::epsilon();
    return variance <= 0 || std::sqrt(variance) <= rounding * std::abs(mean);
}

/// What `scale` multiplies a centred column by: 0 for a constant one.
inline double scale_factor(double mean, double variance) {
    return is_constant(mean, variance) ? 0 : 1 / std::sqrt(variance);
}

struct ColumnMoments {
    std::vector<double> means;
    std::vector<double> variances;  ///< Of the population; 0 where all values are equal.
};

/// Each row counts `counts` times. Gaps are skipped, and a column of nothing but gaps gets zeros.
ColumnMoments column_moments(Rows features, std::span<const Index> counts);

}  // namespace foldspan::models
