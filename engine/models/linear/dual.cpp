#include "models/linear/dual.hpp"

#include <numeric>

namespace foldspan::models::linear {
namespace {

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

Solutions solve_dual(const Recipe& recipe, const Fit& fit, const Block& gram, double magnitude) {
    const Algebra& algebra = fit.algebra();
    const Response& response = fit.response();
    const std::size_t size = gram.rows;
    const std::vector<double> roots = response.root_weights();
    std::vector<double> shares = response.weights();
    std::ranges::transform(shares, shares.begin(), [&](double weight) { return weight / response.total(); });

    const std::vector<double> means = weighted_row_means(algebra, gram, shares);
    const double grand_mean = algebra.dot(means.data(), shares.data(), size);
    double mean_square = 0;
    for (std::size_t row = 0; row < size; ++row) {
        mean_square += shares[row] * gram[row][row];
    }
    const double variance = mean_square - grand_mean;
    magnitude = std::max(magnitude, mean_square * response.total());
    if (recipe.relative && !is_trusted(variance * response.total(), magnitude)) {
        return {Dense(fit.wanted().size() * response.width(), size), std::vector<bool>(fit.wanted().size())};
    }

    // Centring leaves a zero eigenvalue, in a direction that the centred targets lack. Lifting it to the mean one
    // changes no solution, and keeps a small penalty from looking like ill conditioning.
    const double lifted_mean = grand_mean + variance / static_cast<double>(size);
    for (std::size_t row = 0; row < size; ++row) {
        double* values = gram[row];
        const double shift = lifted_mean - means[row];
        const double root = roots[row];
        for (std::size_t col = row; col < size; ++col) {
            values[col] = (values[col] - means[col] + shift) * (root * roots[col]);
        }
    }
    const Dense sides = response.root_weighted();
    const std::vector<double> magnitudes(size, magnitude);
    Solutions solutions = solve_ridge(algebra, {gram, sides.block(), magnitudes, magnitude},
                                      recipe.penalties(fit.settings(), variance * response.total()));

    // A mix that sums to zero is the same for rows about any centre.
    for (std::size_t i = 0; i < solutions.rows.rows(); ++i) {
        double* mix = solutions.rows[i];
        std::transform(mix, mix + size, roots.begin(), mix, std::multiplies<>());
        algebra.add_scaled(mix, -std::accumulate(mix, mix + size, 0.0), shares.data(), size);
    }
    return solutions;
}

Coefficients mixed_coefficients(const Fit& fit, const Selection& training, const Block& mixes) {
    const Response& response = fit.response();
    // One more mix of the rows gives their means.
    Dense all(mixes.rows + 1, training.count);
    for (std::size_t row = 0; row < mixes.rows; ++row) {
        std::copy_n(mixes[row], training.count, all[row]);
    }
    for (std::size_t position = 0; position < training.count; ++position) {
        all[mixes.rows][position] = response.weight(position) / response.total();
    }
    const Dense slopes(all.rows(), training.cols);
    fit.algebra().mix_rows(all.block(), training, slopes.block());
    return {fit.algebra(), training, slopes[mixes.rows], slopes.block().rows_from(0, mixes.rows), response.decoder()};
}

}  // namespace foldspan::models::linear
