#pragma once

#include "models/linear/fast_path.hpp"
#include "models/linear/ridge_system.hpp"

namespace foldspan::models::linear {

/// Solves ridge in the dual, for each wanted candidate. The slopes are each solution's mix of the training rows.
///
/// `gram` is the upper triangle of those rows' XX', about any centre; it is used up. `magnitude` is its trace, or that
/// of the larger matrix from which it was taken.
Solutions solve_dual(const Recipe& recipe, const Fit& fit, const Block& gram, double magnitude);

/// The models whose slopes are these mixes of the fit's `training` rows.
Coefficients mixed_coefficients(const Fit& fit, const Selection& training, const Block& mixes);

}  // namespace foldspan::models::linear
