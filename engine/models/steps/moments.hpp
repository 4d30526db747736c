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

/// What centred columns are divided by: `scale` takes the deviation, and `pareto` its root.
enum class Divisor { none, deviation, root_of_deviation };

/// What a centred column is multiplied by: 0 for a constant one.
inline double scale_factor(double mean, double variance, Divisor divisor = Divisor::deviation) {
    const double deviation = std::sqrt(variance);
    return is_constant(mean, variance) ? 0 : 1 / (divisor == Divisor::deviation ? deviation : std::sqrt(deviation));
}

struct ColumnMoments {
    std::vector<double> means;
    std::vector<double> variances;  ///< Of the population; 0 where all values are equal.
};

/// Each row counts `counts` times. Gaps are skipped, and a column of nothing but gaps gets zeros.
ColumnMoments column_moments(Rows features, std::span<const Index> counts);

/// The values of a column that are present, each `counts` times.
std::vector<double> present_values(Rows features, std::span<const Index> counts, std::size_t col);

/// 0 if there are no values.
double median_of(std::vector<double> values);

}  // namespace foldspan::models
