#include "models/linear/moments.hpp"

#include "models/steps/moments.hpp"

#include <numeric>

namespace foldspan::linear {

ColumnSums column_sums(const Algebra& algebra, const Selection& rows) {
    constexpr std::size_t rows_between_stops = 4096;
    ColumnSums sums{std::vector<double>(rows.cols), std::vector<double>(rows.cols)};
    for (std::size_t first = 0; first < rows.count; first += rows_between_stops) {
        algebra.throw_if_stopped();
        algebra.add_rows(rows.rows_from(first, rows_between_stops), sums.values.data(), sums.squares.data());
    }
    return sums;
}

std::vector<double> column_means(const Algebra& algebra, Selection rows, double total_weight) {
    rows.centre = rows[0];
    std::vector<double> means = column_sums(algebra, rows).values;
    for (std::size_t col = 0; col < rows.cols; ++col) {
        means[col] = rows.centre[col] + means[col] / total_weight;
    }
    return means;
}

std::vector<double> scale_factors(const Algebra& algebra, Selection rows, std::span<const Index> counts) {
    const std::vector<double> weights(counts.begin(), counts.end());
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    rows.weights = weights.data();
    const std::vector<double> means = column_means(algebra, rows, total);
    rows.centre = means.data();
    const ColumnSums sums = column_sums(algebra, rows);
    std::vector<double> factors(rows.cols);
    for (std::size_t col = 0; col < rows.cols; ++col) {
        const double shift = sums.values[col] / total;
        factors[col] = scale_factor(means[col], sums.squares[col] / total - shift * shift);
    }
    return factors;
}

}  // namespace foldspan::linear
