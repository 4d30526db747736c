#include "models/linear/components.hpp"
#include "models/linear/plain.hpp"

#include <cmath>
#include <limits>

namespace foldspan::models::linear {
namespace {

/// For each column, the sum of squares that rounding alone can leave: that of the deflations, and that of the data.
std::vector<double> rounding_squares(const Design& design) {
    const double stored = 8 * std::numeric_limits<double>::epsilon();
    const double computed = stored * static_cast<double>(std::max(design.rows(), design.cols()));
    return mapped(design.cols(), [&](std::size_t col) {
        return computed * computed * design.squares()[col] + stored * stored * design.offset_squares(col);
    });
}

class Nipals {
public:
    Nipals(const Algebra& algebra, const Design& design, Dense targets, std::size_t components)
        : algebra_(algebra),
          features_(design.rows(), design.cols()),
          targets_(std::move(targets)),
          covariances_(targets_.rows(), design.cols()),
          weights_(components, design.cols()),
          loadings_(components, design.cols()),
          scores_(design.rows()),
          target_loadings_(targets_.rows()),
          rounding_(rounding_squares(design)),
          exhausted_(exhausted_share * sum_of_squares(algebra, targets_.block())) {
        design.copy(0, features_.block());
    }

    /// False if nothing is left of the targets or of the features.
    bool extract(std::size_t index) {
        if (sum_of_squares(algebra_, targets_.block()) <= exhausted_) {
            return false;
        }
        deflate_features(index);
        const std::size_t cols = features_.cols();
        double* weight = weights_[index];
        const double covariance = leading_mix(algebra_, covariances_.block(), covariances_.block(), weight);
        if (!std::isfinite(covariance)) {
            throw Error("the features and targets are too large to multiply; give them larger units");
        }
        if (covariance <= 0) {
            return false;
        }
        const double length = std::sqrt(covariance);
        double rounding = 0;
        for (std::size_t col = 0; col < cols; ++col) {
            weight[col] /= length;
            rounding += rounding_[col] * weight[col] * weight[col];
        }
        for (std::size_t row = 0; row < features_.rows(); ++row) {
            scores_[row] = algebra_.dot(features_[row], weight, cols);
            algebra_.add_scaled(loadings_[index], scores_[row], features_[row], cols);
        }
        const double squares = algebra_.dot(scores_.data(), scores_.data(), scores_.size());
        if (squares <= rounding) {
            return false;
        }
        std::transform(loadings_[index], loadings_[index] + cols, loadings_[index],
                       [&](double sum) { return sum / squares; });
        for (std::size_t target = 0; target < targets_.rows(); ++target) {
            target_loadings_[target] = algebra_.dot(targets_[target], scores_.data(), scores_.size()) / squares;
            algebra_.add_scaled(targets_[target], -target_loadings_[target], scores_.data(), scores_.size());
        }
        return true;
    }

    /// A component's weight, taken back through the deflations.
    [[nodiscard]] std::vector<double> rotation(std::size_t index) const {
        const std::size_t cols = features_.cols();
        std::vector<double> rotation(weights_[index], weights_[index] + cols);
        for (std::size_t earlier = index; earlier-- > 0;) {
            algebra_.add_scaled(rotation.data(), -algebra_.dot(loadings_[earlier], rotation.data(), cols),
                                weights_[earlier], cols);
        }
        return rotation;
    }

    [[nodiscard]] const double* loading(std::size_t index) const { return loadings_[index]; }
    /// Of the component just extracted.
    [[nodiscard]] const double* target_loadings() const { return target_loadings_.data(); }
    /// Adds the component just extracted.
    void add_to(PlsImportance& importance, std::size_t index) const {
        importance.add(algebra_, weights_[index], loadings_[index], target_loadings(),
                       algebra_.dot(scores_.data(), scores_.data(), scores_.size()));
    }

private:
    /// Takes the component before `index` out of the features, and computes Y'X in the same pass.
    void deflate_features(std::size_t index) {
        const std::size_t cols = features_.cols();
        covariances_ = Dense(targets_.rows(), cols);
        for (std::size_t row = 0; row < features_.rows(); ++row) {
            algebra_.throw_if_stopped();
            if (index > 0) {
                algebra_.add_scaled(features_[row], -scores_[row], loadings_[index - 1], cols);
            }
            for (std::size_t target = 0; target < targets_.rows(); ++target) {
                algebra_.add_scaled(covariances_[target], targets_[target][row], features_[row], cols);
            }
        }
    }

    const Algebra& algebra_;
    Dense features_;
    Dense targets_;
    Dense covariances_;
    Dense weights_;
    Dense loadings_;
    std::vector<double> scores_;
    std::vector<double> target_loadings_;
    std::vector<double> rounding_;
    double exhausted_;
};

}  // namespace

Dense pls_slopes(const Algebra& algebra, const Design& design, Dense targets, std::span<const double> settings,
                 PlsImportance& importance) {
    const std::size_t components = most_components(settings, design.rows(), design.cols());
    SlopeSum slopes(settings, targets.rows(), design.cols());
    Nipals nipals(algebra, design, std::move(targets), components);
    for (std::size_t index = 0; index < components && nipals.extract(index); ++index) {
        slopes.add(algebra, index, nipals.rotation(index).data(), nipals.target_loadings());
        nipals.add_to(importance, index);
    }
    return slopes.take();
}

Components pls_components(const Algebra& algebra, const Design& design, Dense targets, double setting) {
    const std::size_t most = most_components({&setting, 1}, design.rows(), design.cols());
    Nipals nipals(algebra, design, std::move(targets), most);
    std::size_t found = 0;
    while (found < most && nipals.extract(found)) {
        ++found;
    }
    Components components{Matrix(found, design.cols()), Matrix(found, design.cols())};
    for (std::size_t index = 0; index < found; ++index) {
        std::ranges::copy(nipals.rotation(index), components.rotations[index].begin());
        std::copy_n(nipals.loading(index), design.cols(), components.loadings[index].begin());
    }
    return components;
}

}  // namespace foldspan::models::linear
