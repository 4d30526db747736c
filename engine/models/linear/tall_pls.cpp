#include "models/linear/tall_pls.hpp"

#include "models/linear/components.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models::linear {
namespace {

/// Dayal and MacGregor's improved kernel PLS, which deflates only Y'X.
class TallPls {
public:
    enum class Outcome { extracted, exhausted, untrusted };

    TallPls(const Algebra& algebra, const CrossProducts& products, std::size_t components)
        : algebra_(algebra),
          products_(products),
          cols_(products.features.cols()),
          covariances_(products.targets),
          weights_(components, cols_),
          rotations_(components, cols_),
          loadings_(components, cols_),
          target_loadings_(covariances_.rows()) {
        kernels::mirror_upper(products.features.block());
    }

    Outcome extract(std::size_t index, SlopeSum& slopes, std::optional<PlsImportance>& importance) {
        algebra_.throw_if_stopped();
        double* weight = weights_[index];
        const double covariance = leading_mix(algebra_, covariances_.block(), covariances_.block(), weight);
        if (covariance == 0) {
            return Outcome::exhausted;
        }
        const double length = std::sqrt(covariance);
        std::transform(weight, weight + cols_, weight, [&](double value) { return value / length; });

        double* rotation = rotations_[index];
        std::copy_n(weight, cols_, rotation);
        for (std::size_t earlier = 0; earlier < index; ++earlier) {
            algebra_.add_scaled(rotation, -algebra_.dot(loadings_[earlier], rotation, cols_), rotations_[earlier],
                                cols_);
        }
        double* loading = loadings_[index];
        double magnitude = 0;
        for (std::size_t col = 0; col < cols_; ++col) {
            loading[col] = algebra_.dot(products_.features[col], rotation, cols_);
            magnitude += products_.magnitudes[col] * rotation[col] * rotation[col];
        }
        const double squares = algebra_.dot(loading, rotation, cols_);
        if (!is_trusted(squares, magnitude)) {
            return Outcome::untrusted;
        }
        deflate(index, squares);
        std::transform(loading, loading + cols_, loading, [&](double value) { return value / squares; });
        slopes.add(algebra_, index, rotation, target_loadings_.data());
        if (importance) {
            importance->add(algebra_, weight, loading, target_loadings_.data(), squares);
        }
        return Outcome::extracted;
    }

private:
    void deflate(std::size_t index, double squares) {
        for (std::size_t target = 0; target < covariances_.rows(); ++target) {
            double* covariance = covariances_[target];
            target_loadings_[target] = algebra_.dot(covariance, rotations_[index], cols_) / squares;
            algebra_.add_scaled(covariance, -target_loadings_[target], loadings_[index], cols_);
            // What is left is orthogonal to the weights so far, but for rounding, which would soon outgrow it.
            for (int pass = 0; pass < 2; ++pass) {
                for (std::size_t earlier = 0; earlier <= index; ++earlier) {
                    algebra_.add_scaled(covariance, -algebra_.dot(weights_[earlier], covariance, cols_),
                                        weights_[earlier], cols_);
                }
            }
        }
    }

    const Algebra& algebra_;
    const CrossProducts& products_;
    std::size_t cols_;
    Dense covariances_;
    Dense weights_;
    Dense rotations_;
    Dense loadings_;
    std::vector<double> target_loadings_;
};

}  // namespace

Solutions tall_pls(const Algebra& algebra, const CrossProducts& products, std::span<const double> settings,
                   std::optional<PlsImportance>& importance) {
    const std::size_t most = most_components(settings, products.rows, products.features.cols());
    SlopeSum slopes(settings, products.targets.rows(), products.features.cols());
    TallPls pls(algebra, products, most);
    std::vector<bool> trusted(settings.size(), true);
    for (std::size_t index = 0; index < most; ++index) {
        const TallPls::Outcome outcome = pls.extract(index, slopes, importance);
        if (outcome == TallPls::Outcome::untrusted) {
            std::transform(settings.begin(), settings.end(), trusted.begin(),
                           [&](double count) { return count <= static_cast<double>(index); });
        }
        if (outcome != TallPls::Outcome::extracted) {
            break;
        }
    }
    return {slopes.take(), std::move(trusted)};
}

}  // namespace foldspan::models::linear
