#pragma once

#include "models/linear/recipe.hpp"
#include "models/products/row_products.hpp"

#include <optional>

namespace foldspan::models::linear {

/// Ridge's equations (matrix + penalty I) x = side, primal or dual. Borrowed.
struct RidgeSystem {
    Block matrix{};  ///< Its upper triangle.
    Block sides{};   ///< One in each row.
    /// The sums of squares that the matrix was computed from, which bound its errors: for each pivot, and in all.
    /// Without them, the guard passes any positive pivot.
    std::span<const double> magnitudes{};
    double magnitude = 0;
    /// The guard's limit is this many times the usual one.
    double strictness = 1;
    /// If set, adds (matrix x - side) to a row of `out` for each row x of `solutions`, from the rows that the matrix
    /// was made of. The rows take the sides in turn. With it, solutions that the guard rejects can be refined.
    std::function<void(const Block& solutions, const Block& out)> add_gradients{};
};

struct Solutions {
    Dense rows;                 ///< One for each side and the first penalty, then those for the next.
    std::vector<bool> trusted;  ///< For each penalty: whether the guard let its solutions pass.
};

/// One tridiagonalisation costs about as much as this many Cholesky factorisations, and serves every penalty.
inline constexpr std::size_t many_penalties = 4;

Solutions solve_ridge(const Algebra& algebra, const RidgeSystem& system, std::span<const double> penalties);

/// The solutions for many `columns` in place of the system's sides, each as a lane. Nothing if the guard rejects them.
std::optional<Panels> solve_columns(const Algebra& algebra, const RidgeSystem& system, double penalty,
                                    const Block& columns);

/// Solves ridge in the dual, for each setting. The slopes are each solution's mix of the training rows.
Solutions solve_dual(const Algebra& algebra, const Recipe& recipe, std::span<const double> settings,
                     const Response& response, TrainingGram gram);

}  // namespace foldspan::models::linear
