#pragma once

#include "base/matrix.hpp"

namespace foldspan::models {

/// Up to here the recurrence keeps ten digits for any number of points.
inline constexpr std::size_t highest_order = 12;

/// Row k holds a derivative of the polynomial of degree k at evenly spaced points, for the polynomials that are
/// orthonormal over those points (Gram's). `lower` holds the derivative before it, and is empty for derivative 0.
/// `order` must be below `points`.
Matrix gram_polynomials(std::size_t points, std::size_t order, std::size_t deriv = 0, const Matrix& lower = {});

}  // namespace foldspan::models
