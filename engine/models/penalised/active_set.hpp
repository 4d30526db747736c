#pragma once

#include "models/penalised/cases.hpp"

namespace foldspan::models::penalised {

/// A convex quadratic plus a penalty on each variable's size.
struct Lasso {
    Dense hessian;                 ///< Both triangles.
    std::vector<double> gradient;  ///< Of the quadratic, at `point`.
    std::vector<double> point;
    std::vector<double> penalties;
};

/// Moves the point to the minimum. Coordinate descent finds the variables that are not 0, and those are then solved
/// for together, since on collinear columns descent alone would take millions of sweeps.
void minimise(const Algebra& algebra, Lasso& lasso);

}  // namespace foldspan::models::penalised
