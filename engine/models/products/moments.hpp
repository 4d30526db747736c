#pragma once

#include "kernels/dense.hpp"

#include <foldspan/model.hpp>

#include <cmath>
#include <limits>
#include <span>

namespace foldspan::models {

using kernels::Algebra;
using kernels::Block;
using kernels::Dense;
using kernels::Panels;
using kernels::select_rows;
using kernels::Selection;
using kernels::Update;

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

/// A variance that is a smaller share of the sums it came from has too few digits left to scale by.
inline constexpr double least_variance_share = 1e-6;

/// The guard of every fast path. They square the condition number, so a pivot or a score's sum of squares counts only
/// if it exceeds this share of the sum of squares that it was computed from. About eight digits are left then.
inline constexpr double trusted_share = std::numeric_limits<double>::epsilon() / 1e-8;

/// False for NaN.
inline bool is_trusted(double remainder, double magnitude) { return remainder > trusted_share * magnitude; }

/// The weighted sums of the columns of a selection, and of their squares.
struct ColumnSums {
    std::vector<double> values;
    std::vector<double> squares;
};

/// Ignores the selection's factors.
ColumnSums column_sums(const Algebra& algebra, const Selection& rows);

/// The weighted mean of each column, whatever the selection's centre. It is exact for a constant column.
std::vector<double> column_means(const Algebra& algebra, Selection rows, double total_weight);

struct ColumnMoments {
    std::vector<double> means;
    std::vector<double> variances;  ///< Of the population; 0 where all values are equal.
};

/// Each row counts `counts` times, or without them once. Gaps are skipped, and a column of nothing but gaps gets zeros.
ColumnMoments column_moments(Features features, std::span<const Index> counts = {});
/// The moments of rows without gaps, in one vectorised pass. The selection's centre is not used.
ColumnMoments column_moments(const Algebra& algebra, Selection rows, std::span<const Index> counts);
/// The moments of the training rows, in one vectorised pass unless they have gaps.
ColumnMoments column_moments(const Training& training, const Context& context);

/// The values of a column that are present, each `counts` times.
std::vector<double> present_values(Rows features, std::span<const Index> counts, std::size_t col);

/// Takes out of each row of `vectors` what a few `columns`, which are rows too, explain of it by least squares.
/// Returns the slopes, with a row for each vector.
Dense take_out(const Algebra& algebra, const Block& columns, const Block& vectors);

/// The rows below `count` that are not among the rising `rows`.
std::vector<Index> other_rows(std::span<const Index> rows, std::size_t count);

}  // namespace foldspan::models
