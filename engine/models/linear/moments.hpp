#pragma once

#include "kernels/dense.hpp"

namespace foldspan::linear {

/// The weighted sums of the columns of a selection, and of their squares.
struct ColumnSums {
    std::vector<double> values;
    std::vector<double> squares;
};

/// Ignores the selection's factors.
ColumnSums column_sums(const Algebra& algebra, const Selection& rows);

/// The weighted mean of each column, whatever the selection's centre. It is exact for a constant column.
std::vector<double> column_means(const Algebra& algebra, Selection rows, double total_weight);

/// What `scale` multiplies each column by, computed from these rows and nothing else.
std::vector<double> scale_factors(const Algebra& algebra, Selection rows, std::span<const Index> counts);

}  // namespace foldspan::linear
