#include "models/linear/components.hpp"

#include "kernels/orthogonal.hpp"

namespace foldspan::models::linear {

double sum_of_squares(const Algebra& algebra, const Block& block) {
    double sum = 0;
    for (std::size_t row = 0; row < block.rows; ++row) {
        sum += algebra.dot(block[row], block[row], block.cols);
    }
    return sum;
}

double leading_mix(const Algebra& algebra, const Block& sources, const Block& images, double* out) {
    const std::size_t targets = sources.rows;
    std::vector<double> work((targets + 1) * targets);
    const Block products{work.data(), targets, targets, targets};
    for (std::size_t row = 0; row < targets; ++row) {
        for (std::size_t col = row; col < targets; ++col) {
            products[row][col] = algebra.dot(sources[row], images[col], sources.cols);
        }
    }
    double* mix = products[targets];
    kernels::leading_eigenvector(products, mix);

    std::fill_n(out, images.cols, 0.0);
    double covariance = 0;
    for (std::size_t row = 0; row < targets; ++row) {
        algebra.add_scaled(out, mix[row], images[row], images.cols);
        for (std::size_t col = row; col < targets; ++col) {
            covariance += (col > row ? 2 : 1) * mix[row] * products[row][col] * mix[col];
        }
    }
    return covariance;
}

void SlopeSum::add(const Algebra& algebra, std::size_t index, const double* rotation, const double* loadings) {
    for (std::size_t model = 0; model < settings_.size(); ++model) {
        for (std::size_t target = 0; static_cast<double>(index) < settings_[model] && target < targets_; ++target) {
            algebra.add_scaled(slopes_[model * targets_ + target], loadings[target], rotation, slopes_.cols());
        }
    }
}

}  // namespace foldspan::models::linear
