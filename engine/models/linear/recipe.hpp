#pragma once

#include "models/products/response.hpp"

namespace foldspan::models::linear {

enum class Method { ridge, pls };

/// What candidates must have in common to share work. Each adds its setting: an alpha, or a number of components.
struct Recipe {
    Method method = Method::ridge;
    bool relative = false;
    bool balance = false;
    std::size_t covariates = 0;  ///< Of the data at hand.

    [[nodiscard]] Coding coding() const { return method == Method::ridge ? Coding::plus_minus : Coding::zero_one; }

    [[nodiscard]] Response response(const Labels& labels, const Split& split) const {
        return {labels, split, balance, coding()};
    }

    /// Ridge's penalties, given the trace of the training rows' centred X'X.
    [[nodiscard]] std::vector<double> penalties(std::span<const double> alphas, double trace) const {
        return mapped(alphas, [&](double alpha) { return alpha * (relative ? trace : 1); });
    }
};

/// The components that PLS extracts for these settings. Centred rows have no more dimensions than that.
inline std::size_t most_components(std::span<const double> settings, std::size_t rows, std::size_t cols) {
    return static_cast<std::size_t>(
        std::min(std::ranges::max(settings), static_cast<double>(std::min(rows - 1, cols))));
}

/// PLS stops once the targets' residual sum of squares is this share of the first one: the rest is rounding.
inline constexpr double exhausted_share = 1e-24;

}  // namespace foldspan::models::linear
