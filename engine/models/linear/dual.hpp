#pragma once

#include "models/linear/coefficients.hpp"
#include "models/linear/recipe.hpp"
#include "models/linear/ridge_system.hpp"

namespace foldspan::models::linear {

/// The upper triangle of XX' of a fit's training rows, about any centre.
struct TrainingGram {
    Dense upper;
    double magnitude = 0;   ///< Its trace, or that of the larger matrix from which it was taken.
    double strictness = 1;  ///< See RidgeSystem.

    /// The rows' part of the `gram` of all rows.
    static TrainingGram within(const Block& gram, double magnitude, std::span<const Index> rows);

    /// Turns it into that of the rows less their weighted mean, times the roots of their weights. Returns its trace.
    ///
    /// Centring leaves a zero eigenvalue, in a direction that the centred targets lack. To `lift` it to the mean one
    /// changes no solution, and keeps a small penalty from looking like ill conditioning.
    double centre(const Algebra& algebra, const Response& response, bool lift);
};

/// Solves ridge in the dual, for each setting. The slopes are each solution's mix of the training rows.
Solutions solve_dual(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                     const Response& response, TrainingGram gram);

/// The models whose slopes are these mixes of the `training` rows.
Coefficients mixed_coefficients(const Algebra& algebra, const Response& response, const Selection& training,
                                const Block& mixes);

}  // namespace foldspan::models::linear
