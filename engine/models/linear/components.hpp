#pragma once

#include "models/products/moments.hpp"

namespace foldspan::models::linear {

/// The sum of the squares of all entries.
double sum_of_squares(const Algebra& algebra, const Block& block);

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

/// The slopes of PLS, summed component by component, and kept at the counts that were asked for.
class SlopeSum {
public:
    SlopeSum(std::span<const double> settings, std::size_t targets, std::size_t cols)
        : settings_(settings), targets_(targets), slopes_(settings.size() * targets, cols) {}

    /// Component `index`, from 0, has the scores X `rotation`, and these loadings on the targets.
    void add(const Algebra& algebra, std::size_t index, const double* rotation, const double* loadings);
    [[nodiscard]] Dense take() { return std::move(slopes_); }

private:
    std::span<const double> settings_;
    std::size_t targets_;
    Dense slopes_;
};

}  // namespace foldspan::models::linear
