#include "base/text.hpp"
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

/// A row for each component.
struct Extracted {
    Dense weights;
    Dense loadings;
    Dense target_loadings;
    std::vector<double> squares{};  ///< Of the scores, for as many components as were found.

    /// A component's weight, taken back through the deflations.
    [[nodiscard]] std::vector<double> rotation(const Algebra& algebra, std::size_t index) const {
        const std::size_t cols = weights.cols();
        std::vector<double> rotation(weights[index], weights[index] + cols);
        for (std::size_t earlier = index; earlier-- > 0;) {
            algebra.add_scaled(rotation.data(), -algebra.dot(loadings[earlier], rotation.data(), cols),
                               weights[earlier], cols);
        }
        return rotation;
    }
};

/// NIPALS with deflation. It ends early if nothing is left of the targets or of the features.
Extracted nipals(const Design& design, std::span<const double> settings) {
    const Algebra& algebra = design.algebra();
    Dense targets = design.response().root_weighted();
    const std::size_t rows = design.rows();
    const std::size_t cols = design.cols();
    const std::size_t most = most_components(settings, rows, cols);
    const std::vector<double> roundings = rounding_squares(design);
    const double exhausted = exhausted_share * dot(algebra, targets, targets);
    Dense features(rows, cols);
    design.copy(0, features.block());
    std::vector<double> scores(rows);
    Extracted found{Dense(most, cols), Dense(most, cols), Dense(most, targets.rows())};
    for (std::size_t index = 0; index < most && !(dot(algebra, targets, targets) <= exhausted); ++index) {
        // One pass takes the last component out of the features, and computes Y'X.
        Dense covariances(targets.rows(), cols);
        for (std::size_t row = 0; row < rows; ++row) {
            algebra.throw_if_stopped();
            if (index > 0) {
                algebra.add_scaled(features[row], -scores[row], found.loadings[index - 1], cols);
            }
            for (std::size_t target = 0; target < targets.rows(); ++target) {
                algebra.add_scaled(covariances[target], targets[target][row], features[row], cols);
            }
        }

        double* weight = found.weights[index];
        const double covariance = leading_mix(algebra, covariances.block(), covariances.block(), weight);
        refuse_if(!std::isfinite(covariance),
                  "the features and targets are too large to multiply; give them larger units");
        if (covariance <= 0) {
            break;
        }
        const double length = std::sqrt(covariance);
        double rounding = 0;
        for (std::size_t col = 0; col < cols; ++col) {
            weight[col] /= length;
            rounding += roundings[col] * weight[col] * weight[col];
        }

        double* loading = found.loadings[index];
        for (std::size_t row = 0; row < rows; ++row) {
            scores[row] = algebra.dot(features[row], weight, cols);
            algebra.add_scaled(loading, scores[row], features[row], cols);
        }
        const double squares = algebra.dot(scores.data(), scores.data(), rows);
        if (squares <= rounding) {
            break;
        }
        found.squares.push_back(squares);
        std::transform(loading, loading + cols, loading, [&](double sum) { return sum / squares; });
        for (std::size_t target = 0; target < targets.rows(); ++target) {
            found.target_loadings[index][target] = algebra.dot(targets[target], scores.data(), rows) / squares;
            algebra.add_scaled(targets[target], -found.target_loadings[index][target], scores.data(), rows);
        }
    }
    return found;
}

}  // namespace

Coefficients fit_pls(const Design& design, std::span<const double> settings) {
    const Algebra& algebra = design.algebra();
    const Extracted found = nipals(design, settings);
    Dense slopes(settings.size() * design.response().width(), design.cols());
    PlsImportance importance(settings.front(), design.response().width(), design.squares());
    for (std::size_t i = 0; i < found.squares.size(); ++i) {
        add_component(algebra, i, found.rotation(algebra, i).data(), found.target_loadings[i], settings, slopes);
        importance.add(algebra, found.weights[i], found.loadings[i], found.target_loadings[i], found.squares[i]);
    }
    return design.coefficients(slopes, importance.take(algebra));
}

Components pls_components(const Design& design, double setting) {
    const Extracted found = nipals(design, {&setting, 1});
    Components components{Matrix(found.squares.size(), design.cols()), Matrix(found.squares.size(), design.cols())};
    for (std::size_t index = 0; index < found.squares.size(); ++index) {
        std::ranges::copy(found.rotation(design.algebra(), index), components.rotations[index].begin());
        std::copy_n(found.loadings[index], design.cols(), components.loadings[index].begin());
    }
    return components;
}

}  // namespace foldspan::models::linear
