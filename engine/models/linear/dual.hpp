#pragma once

#include "models/linear/fast_path.hpp"
#include "models/linear/ridge_system.hpp"

namespace foldspan::models::linear {

/// Solves ridge in the dual, for each wanted candidate. The slopes are each solution's mix of the training rows.
///
/// `gram` is the upper triangle of those rows' XX', about any centre; it is used up. `magnitude` is its trace, or that
/// of the larger matrix from which it was taken.
Solutions solve_dual(const Recipe& recipe, const Fit& fit, const Block& gram, double magnitude);

}  // namespace foldspan::models::linear
