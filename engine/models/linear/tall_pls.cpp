#include "models/linear/components.hpp"
#include "models/linear/tall.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models::linear {

/// Dayal and MacGregor's improved kernel PLS, which deflates only Y'X.
Solutions tall_pls(const Algebra& algebra, const CrossProducts& products, std::span<const double> settings,
                   std::optional<PlsImportance>& importance) {
    const std::size_t cols = products.features.cols();
    const std::size_t most = most_components(settings, products.rows, cols);
    Dense slopes(settings.size() * products.targets.rows(), cols);
    Dense covariances = products.targets;
    Dense weights(most, cols);
    Dense rotations(most, cols);
    Dense loadings(most, cols);
    std::vector<double> target_loadings(covariances.rows());
    kernels::mirror_upper(products.features.block());
    for (std::size_t index = 0; index < most; ++index) {
        algebra.throw_if_stopped();
        double* weight = weights[index];
        const double covariance = leading_mix(algebra, covariances.block(), covariances.block(), weight);
        if (covariance == 0) {
            break;
        }
        kernels::scale_by(weight, 1 / std::sqrt(covariance), cols);

        double* rotation = rotations[index];
        std::copy_n(weight, cols, rotation);
        algebra.take_out(rotation, rotations.block().rows_from(0, index), loadings.block());
        double* loading = loadings[index];
        double magnitude = 0;
        for (std::size_t col = 0; col < cols; ++col) {
            loading[col] = algebra.dot(products.features[col], rotation, cols);
            magnitude += products.magnitudes[col] * rotation[col] * rotation[col];
        }
        const double squares = algebra.dot(loading, rotation, cols);
        if (!is_trusted(squares, magnitude)) {
            return {std::move(slopes),
                    mapped(settings, [&](double count) { return count <= static_cast<double>(index); })};
        }

        for (std::size_t target = 0; target < covariances.rows(); ++target) {
            target_loadings[target] = algebra.dot(covariances[target], rotation, cols) / squares;
            algebra.add_scaled(covariances[target], -target_loadings[target], loading, cols);
            // What is left is orthogonal to the weights so far, but for rounding, which would soon outgrow it.
            for (int pass = 0; pass < 2; ++pass) {
                algebra.take_out(covariances[target], weights.block().rows_from(0, index + 1), weights.block());
            }
        }
        std::transform(loading, loading + cols, loading, [&](double value) { return value / squares; });
        add_component(algebra, index, rotation, target_loadings.data(), settings, slopes);
        if (importance) {
            importance->add(algebra, weight, loading, target_loadings.data(), squares);
        }
    }
    return {std::move(slopes), std::vector<bool>(settings.size(), true)};
}

}  // namespace foldspan::models::linear
