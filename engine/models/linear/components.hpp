#pragma once

#include "models/products/moments.hpp"

namespace foldspan::models::linear {

/// The sum of the squares of all entries.
inline double sum_of_squares(const Algebra& algebra, const Block& block) {
    return sum_over(block.rows, [&](std::size_t row) { return algebra.dot(block[row], block[row], block.cols); });
}

/// Subtracts each of the first `count` rows of `basis` in turn, times the vector's product with that row of `measures`.
inline void take_out(const Algebra& algebra, double* vector, const Block& basis, const Block& measures,
                     std::size_t count) {
    for (std::size_t row = 0; row < count; ++row) {
        algebra.add_scaled(vector, -algebra.dot(measures[row], vector, basis.cols), basis[row], basis.cols);
    }
}

/// Writes the mix of the rows of `images` that PLS takes next, and returns its squared covariance with the targets.
///
/// With S = Y'X, the dot products of the rows of `sources` and `images` must make S S'. Both are S itself, giving a
/// weight vector, or they are Y' and Y'XX', giving a score.
double leading_mix(const Algebra& algebra, const Block& sources, const Block& images, double* out);

/// Adds component `index`, from 0, to the models that take so many. It has the scores X `rotation`, and these loadings
/// on the targets. `slopes` has a row for each target and the first setting, then those for the next.
inline void add_component(const Algebra& algebra, std::size_t index, const double* rotation, const double* loadings,
                          std::span<const double> settings, Dense& slopes) {
    const std::size_t targets = slopes.rows() / settings.size();
    for (std::size_t model = 0; model < settings.size(); ++model) {
        for (std::size_t target = 0; static_cast<double>(index) < settings[model] && target < targets; ++target) {
            algebra.add_scaled(slopes[model * targets + target], loadings[target], rotation, slopes.cols());
        }
    }
}

}  // namespace foldspan::models::linear
