#include "models/linear/folded/msc_rows.hpp"

#include "models/linear/fast_path.hpp"

#include <cmath>
#include <numeric>

namespace foldspan::models::linear {

MscRows::MscRows(const Algebra& algebra, Rows features)
    : rests_(features.rows, features.cols),
      direction_(features.cols),
      lengths_(features.rows),
      raw_squares_(features.rows) {
    const std::size_t cols = features.cols;
    for (std::size_t row = 0; row < features.rows; ++row) {
        const std::span<const double> values = features[row];
        const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(cols);
        std::ranges::transform(values, rests_[row].begin(), [mean](double value) { return value - mean; });
        algebra.add_scaled(direction_.data(), 1, rests_[row].data(), cols);
        raw_squares_[row] = algebra.dot(values.data(), values.data(), cols);
    }
    const double length = std::sqrt(algebra.dot(direction_.data(), direction_.data(), cols));
    std::ranges::transform(direction_, direction_.begin(),
                           [length](double value) { return length > 0 ? value / length : 0; });
    for (std::size_t row = 0; row < features.rows; ++row) {
        lengths_[row] = algebra.dot(direction_.data(), rests_[row].data(), cols);
        algebra.add_scaled(rests_[row].data(), -lengths_[row], direction_.data(), cols);
    }
}

std::optional<MscRows::Gains> MscRows::gains_for(const Response& response, std::vector<double> products) const {
    const auto training_mean = [&](const std::vector<double>& values) {
        double sum = 0;
        for (std::size_t position = 0; position < response.rows().size(); ++position) {
            sum += response.counts()[position] * values[response.rows()[position]];
        }
        return sum / response.total();
    };
    const std::size_t rows = products.size();
    Gains found{std::vector<double>(rows), std::vector<double>(rows), training_mean(lengths_)};
    for (std::size_t row = 0; row < rows; ++row) {
        products[row] += lengths_[row] * found.mean_length;
    }
    const double reference_squares = training_mean(products);
    for (std::size_t row = 0; row < rows; ++row) {
        found.gains[row] = reference_squares / products[row];
        found.along[row] = lengths_[row] * found.gains[row] - found.mean_length;
        // A row that has hardly any of the reference in it would be blown up, or left as it is.
        if (!(reference_squares > 0) || !is_trusted(products[row] / found.gains[row], raw_squares_[row])) {
            return std::nullopt;
        }
    }
    return found;
}

}  // namespace foldspan::models::linear
