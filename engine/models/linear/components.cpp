#include "models/linear/components.hpp"

#include "kernels/decompositions.hpp"

namespace foldspan::models::linear {

double sum_of_squares(const Algebra& algebra, const Block& block) {
    return sum_over(block.rows, [&](std::size_t row) { return algebra.dot(block[row], block[row], block.cols); });
}

double leading_mix(const Algebra& algebra, const Block& sources, const Block& images, double* out) {
    const std::size_t targets = sources.rows;
    if (targets == 1) {
        std::copy_n(images[0], images.cols, out);
        return algebra.dot(sources[0], images[0], images.cols);
    }
    Dense products(targets, targets);
    if (targets > kernels::panel_width) {
        algebra.multiply(sources.by_rows(), algebra.pack_rows(images).factor(), products.block(),
                         kernels::Update::assign, kernels::Region::upper);
    }
    for (std::size_t row = 0; targets <= kernels::panel_width && row < targets; ++row) {
        for (std::size_t col = row; col < targets; ++col) {
            products[row][col] = algebra.dot(sources[row], images[col], sources.cols);
        }
    }
    std::fill_n(out, images.cols, 0.0);
    for (std::size_t row = 0; row < targets; ++row) {
        if (!std::isfinite(products[row][row])) {
            return products[row][row];
        }
    }
    const kernels::Eigenpairs leading = kernels::leading_eigenpairs(algebra, products.block(), 1);
    for (std::size_t row = 0; row < targets; ++row) {
        algebra.add_scaled(out, leading.vectors[0][row], images[row], images.cols);
    }
    return leading.values.front();
}

void SlopeSum::add(const Algebra& algebra, std::size_t index, const double* rotation, const double* loadings) {
    for (std::size_t model = 0; model < settings_.size(); ++model) {
        for (std::size_t target = 0; static_cast<double>(index) < settings_[model] && target < targets_; ++target) {
            algebra.add_scaled(slopes_[model * targets_ + target], loadings[target], rotation, slopes_.cols());
        }
    }
}

}  // namespace foldspan::models::linear
