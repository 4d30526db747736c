#include "models/linear/moments.hpp"

#include <numeric>

namespace foldspan::models::linear {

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

std::vector<double> scale_factors(const Algebra& algebra, Selection rows, std::span<const Index> counts,
                                  Divisor divisor) {
    const std::vector<double> weights(counts.begin(), counts.end());
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    rows.weights = weights.data();
    const std::vector<double> means = column_means(algebra, rows, total);
    rows.centre = means.data();
    const ColumnSums sums = column_sums(algebra, rows);
    std::vector<double> factors(rows.cols);
    for (std::size_t col = 0; col < rows.cols; ++col) {
        const double shift = sums.values[col] / total;
        factors[col] = scale_factor(means[col], sums.squares[col] / total - shift * shift, divisor);
    }
    return factors;
}

std::vector<Index> other_rows(std::span<const Index> rows, std::size_t count) {
    // One spare place lets the loop write without a branch.
    std::vector<Index> others(count - rows.size() + 1);
    std::vector<std::uint8_t> absent(count, 1);
    for (const Index row : rows) {
        absent[row] = 0;
    }
    std::size_t found = 0;
    for (std::size_t row = 0; row < count; ++row) {
        others.at(found) = static_cast<Index>(row);
        found += absent[row];
    }
    others.resize(found);
    return others;
}

CentredFeatures::CentredFeatures(const Algebra& algebra, Rows features)
    : features_(features),
      centre_(column_means(algebra, kernels::centred(features, nullptr), static_cast<double>(features.rows))),
      sums_(column_sums(algebra, all())) {}

ColumnSums CentredFeatures::counted_sums(const Algebra& algebra, const Response& response) const {
    const std::span<const Index> rows = response.rows();
    if (response.total() > static_cast<double>(rows.size()) || 2 * rows.size() <= features_.rows) {
        const std::vector<double> weights(response.counts().begin(), response.counts().end());
        return column_sums(algebra, kernels::select_rows(all(), rows, weights.data()));
    }
    const std::vector<Index> others = other_rows(rows, features_.rows);
    ColumnSums sums = column_sums(algebra, kernels::select_rows(all(), others));
    for (std::size_t col = 0; col < features_.cols; ++col) {
        sums.values[col] = sums_.values[col] - sums.values[col];
        sums.squares[col] = sums_.squares[col] - sums.squares[col];
    }
    return sums;
}

CentredFeatures::Scaling CentredFeatures::scaling(const Algebra& algebra, const Response& response,
                                                  Divisor divisor) const {
    // A variance that is a smaller share of the sums it came from has too few digits left.
    constexpr double least_share = 1e-6;
    const ColumnSums sums = counted_sums(algebra, response);
    Scaling scaling{.factors = std::vector<double>(features_.cols)};
    for (std::size_t col = 0; col < features_.cols; ++col) {
        const double mean = sums.values[col] / response.total();
        const double squares = sums.squares[col] - mean * sums.values[col];
        const double magnitude = std::max(sums.squares[col], sums_.squares[col]);
        double& factor = scaling.factors[col];
        if (squares >= least_share * magnitude) {
            factor = scale_factor(centre_[col] + mean, squares / response.total(), divisor);
        } else {
            factor = scale_factors(algebra, kernels::select_rows(all(), response.rows()).columns_from(col, 1),
                                   response.counts(), divisor)[0];
        }
        scaling.magnitude += magnitude * factor * factor;
    }
    return scaling;
}

}  // namespace foldspan::models::linear
