#pragma once

#include "models/linear/algebra.hpp"

namespace foldspan::models::linear {

/// Ridge's equations (matrix + penalty I) x = side, primal or dual. Borrowed.
struct RidgeSystem {
    Block matrix{};  ///< Its upper triangle.
    Block sides{};   ///< One in each row.
    /// The sums of squares that the matrix was computed from, which bound its errors: for each pivot, and in all.
    std::span<const double> magnitudes{};
    double magnitude = 0;
};

struct Solutions {
    Dense rows;                 ///< One for each side and the first penalty, then those for the next.
    std::vector<bool> trusted;  ///< For each penalty: whether the guard let its solutions pass.
};

/// One tridiagonalisation costs about as much as this many Cholesky factorisations, and serves every penalty.
inline constexpr std::size_t many_penalties = 4;

Solutions solve_ridge(const Algebra& algebra, const RidgeSystem& system, std::span<const double> penalties);

}  // namespace foldspan::models::linear
