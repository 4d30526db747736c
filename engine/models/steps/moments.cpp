#include "models/steps/moments.hpp"

#include <algorithm>
#include <numeric>

namespace foldspan::models {

namespace {

/// Adds a row that has no gaps, in loops that vectorise. False, and nothing added, if it has any.
bool add_whole_row(std::span<const double> values, double count, std::span<const double> means, double* __restrict sums,
                   double* __restrict squares) {
    double gaps = 0;
    for (std::size_t col = 0; col < values.size(); ++col) {
        gaps = std::isnan(values[col] - means[col]) ? 1 : gaps;
    }
    for (std::size_t col = 0; gaps == 0 && col < values.size(); ++col) {
        const double deviation = values[col] - means[col];
        sums[col] += count * deviation;
        squares[col] += count * deviation * deviation;
    }
    return gaps == 0;
}

}  // namespace

ColumnMoments column_moments(Rows features, std::span<const Index> counts) {
    const std::size_t cols = features.cols;
    ColumnMoments moments{std::vector<double>(cols), std::vector<double>(cols)};
    // The second pass measures from the first one's mean, and corrects it.
    for (int pass = 0; pass < 2; ++pass) {
        double whole_rows = 0;
        std::vector<double> weights(cols);
        std::vector<double> sums(cols);
        std::vector<double> squares(cols);
        for (std::size_t row = 0; row < features.rows; ++row) {
            const auto count = static_cast<double>(counts[row]);
            if (add_whole_row(features[row], count, moments.means, sums.data(), squares.data())) {
                whole_rows += count;
                continue;
            }
            const double* values = features[row].data();
            for (std::size_t col = 0; col < cols; ++col) {
                const double difference = values[col] - moments.means[col];
                const bool gap = std::isnan(difference);
                const double deviation = gap ? 0 : difference;
                weights[col] += gap ? 0 : count;
                sums[col] += count * deviation;
                squares[col] += count * deviation * deviation;
            }
        }
        for (std::size_t col = 0; col < cols; ++col) {
            const double weight = std::max(whole_rows + weights[col], 1.0);
            const double shift = sums[col] / weight;
            moments.means[col] += shift;
            moments.variances[col] = std::max(squares[col] / weight - shift * shift, 0.0);
        }
    }
    return moments;
}

std::vector<double> present_values(Rows features, std::span<const Index> counts, std::size_t col) {
    std::vector<double> values;
    values.reserve(features.rows);
    for (std::size_t row = 0; row < features.rows; ++row) {
        values.insert(values.end(), std::isnan(features[row][col]) ? 0 : counts[row], features[row][col]);
    }
    return values;
}

double median_of(std::vector<double> values) {
    if (values.empty()) {
        return 0;
    }
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.size() % 2 == 1 ? *middle : std::midpoint(*std::max_element(values.begin(), middle), *middle);
}

}  // namespace foldspan::models
