#include "models/linear/dual.hpp"

#include "models/linear/fast_path.hpp"

#include <numeric>

namespace foldspan::models::linear {
namespace {

std::vector<double> shares_of(const Response& response) {
    std::vector<double> shares = response.weights();
    std::ranges::transform(shares, shares.begin(), [&](double weight) { return weight / response.total(); });
    return shares;
}

std::vector<double> weighted_row_means(const Algebra& algebra, const Block& upper, const std::vector<double>& shares) {
    std::vector<double> means(upper.rows);
    for (std::size_t row = 0; row < upper.rows; ++row) {
        const std::size_t rest = upper.rows - row;
        means[row] += algebra.dot(upper[row] + row, shares.data() + row, rest);
        algebra.add_scaled(means.data() + row + 1, shares[row], upper[row] + row + 1, rest - 1);
    }
    return means;
}

}  // namespace

TrainingGram TrainingGram::within(const Block& gram, double magnitude, std::span<const Index> rows) {
    TrainingGram own{Dense(rows.size(), rows.size()), magnitude};
    for (std::size_t i = 0; i < rows.size(); ++i) {
        const double* source = gram[rows[i]];
        std::ranges::transform(rows.subspan(i), own.upper[i] + i, [&](Index row) { return source[row]; });
    }
    return own;
}

double TrainingGram::centre(const Algebra& algebra, const Response& response, bool lift) {
    const std::size_t size = upper.rows();
    const std::vector<double> roots = response.root_weights();
    const std::vector<double> shares = shares_of(response);
    const std::vector<double> means = weighted_row_means(algebra, upper.block(), shares);
    const double grand_mean = algebra.dot(means.data(), shares.data(), size);
    double mean_square = 0;
    for (std::size_t row = 0; row < size; ++row) {
        mean_square += shares[row] * upper[row][row];
    }
    const double variance = mean_square - grand_mean;
    magnitude = std::max(magnitude, mean_square * response.total());

    const double lifted_mean = grand_mean + (lift ? variance / static_cast<double>(size) : 0);
    for (std::size_t row = 0; row < size; ++row) {
        double* values = upper[row];
        const double shift = lifted_mean - means[row];
        const double root = roots[row];
        for (std::size_t col = row; col < size; ++col) {
            values[col] = (values[col] - means[col] + shift) * (root * roots[col]);
        }
    }
    return variance * response.total();
}

Solutions solve_dual(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                     const Response& response, TrainingGram gram) {
    const std::size_t size = gram.upper.rows();
    const double trace = gram.centre(algebra, response, true);
    if (recipe.relative && !is_trusted(trace, gram.magnitude)) {
        return {Dense(settings.size() * response.width(), size), std::vector<bool>(settings.size())};
    }
    const Dense sides = response.root_weighted();
    const std::vector<double> magnitudes(size, gram.magnitude);
    Solutions solutions =
        solve_ridge(algebra, {gram.upper.block(), sides.block(), magnitudes, gram.magnitude, gram.strictness},
                    recipe.penalties(settings, trace));

    const std::vector<double> roots = response.root_weights();
    const std::vector<double> shares = shares_of(response);
    // A mix that sums to zero is the same for rows about any centre.
    for (std::size_t i = 0; i < solutions.rows.rows(); ++i) {
        double* mix = solutions.rows[i];
        std::transform(mix, mix + size, roots.begin(), mix, std::multiplies<>());
        algebra.add_scaled(mix, -std::accumulate(mix, mix + size, 0.0), shares.data(), size);
    }
    return solutions;
}

Coefficients mixed_coefficients(const Algebra& algebra, const Response& response, const Selection& training,
                                const Block& mixes) {
    // One more mix of the rows gives their means.
    Dense all(mixes.rows + 1, training.count);
    for (std::size_t row = 0; row < mixes.rows; ++row) {
        std::copy_n(mixes[row], training.count, all[row]);
    }
    std::ranges::copy(shares_of(response), all[mixes.rows]);
    const Dense slopes(all.rows(), training.cols);
    algebra.mix_rows(all.block(), training, slopes.block());
    return {algebra, training, slopes[mixes.rows], slopes.block().rows_from(0, mixes.rows), response.decoder()};
}

}  // namespace foldspan::models::linear
