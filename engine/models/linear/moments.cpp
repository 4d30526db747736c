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

CentredFeatures::CentredFeatures(const Algebra& algebra, Rows features, std::vector<double> centre)
    : features_(features),
      centre_(centre.empty()
                  ? column_means(algebra, kernels::centred(features, nullptr), static_cast<double>(features.rows))
                  : std::move(centre)),
      sums_(column_sums(algebra, all())) {}

CentredFeatures::CentredFeatures(const Algebra& algebra, const MissingCells& missing)
    : CentredFeatures(algebra, missing.filled(), missing.means()) {
    missing_ = &missing;
}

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

ColumnMoments CentredFeatures::afresh(const Response& response, std::size_t col) const {
    const Rows source = missing_ != nullptr ? missing_->raw() : features_;
    std::vector<double> values(response.rows().size());
    std::ranges::transform(response.rows(), values.begin(), [&](Index row) { return source[row][col]; });
    return column_moments({values.data(), values.size(), 1}, response.counts());
}

Scaling CentredFeatures::scaling(const Algebra& algebra, const Response& response, Divisor divisor) const {
    const ColumnSums sums = counted_sums(algebra, response);
    const std::vector<double> present =
        missing_ != nullptr ? missing_->present(response) : std::vector(features_.cols, response.total());
    Scaling scaling{std::vector<double>(features_.cols, 1), std::vector<double>(features_.cols)};
    for (std::size_t col = 0; col < features_.cols; ++col) {
        // A missing cell reads as 0, so the sums are those of the values that are present.
        const double mean = present[col] > 0 ? sums.values[col] / present[col] : 0;
        const double squares = sums.squares[col] - mean * sums.values[col];
        const double magnitude = std::max(sums.squares[col], sums_.squares[col]);
        double& factor = scaling.factors[col];
        if (divisor != Divisor::none && squares >= least_variance_share * magnitude) {
            factor = scale_factor(centre_[col] + mean, squares / response.total(), divisor);
        } else if (divisor != Divisor::none) {
            const ColumnMoments own = afresh(response, col);
            factor = scale_factor(own.means[0], own.variances[0] * (present[col] / response.total()), divisor);
        }
        scaling.shifts[col] = mean;
        scaling.magnitude += magnitude * factor * factor;
    }
    scaling.shifts.resize(missing_ != nullptr ? features_.cols : 0);
    return scaling;
}

}  // namespace foldspan::models::linear
