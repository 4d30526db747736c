#include "models/linear/ridge_system.hpp"

#include "kernels/symmetric.hpp"
#include "models/linear/fast_path.hpp"

namespace foldspan::models::linear {
namespace {

bool solve_by_cholesky(const Algebra& algebra, const RidgeSystem& system, double penalty, const Block& solutions) {
    const std::size_t size = system.matrix.rows;
    Dense work(size, size + system.sides.rows);
    for (std::size_t row = 0; row < size; ++row) {
        std::copy(system.matrix[row] + row, system.matrix[row] + size, work[row] + row);
        work[row][row] += penalty;
        for (std::size_t side = 0; side < system.sides.rows; ++side) {
            work[row][size + side] = system.sides[side][row];
        }
    }
    if (!kernels::cholesky(algebra, work.block())) {
        return false;
    }
    for (std::size_t row = 0; row < size; ++row) {
        if (!is_trusted(work[row][row] * work[row][row], system.magnitudes[row])) {
            return false;
        }
    }
    kernels::back_substitute(algebra, work.block(), solutions);
    return true;
}

/// Rotation spreads the largest column's errors over all, so its guard is the stricter: on the least eigenvalue.
void solve_by_rotation(const Algebra& algebra, const RidgeSystem& system, std::span<const double> penalties,
                       Solutions& solutions) {
    const std::size_t sides = system.sides.rows;
    const std::size_t size = system.matrix.rows;
    const kernels::Tridiagonal tridiagonal(algebra, system.matrix);
    Dense rotated(sides, size);
    for (std::size_t side = 0; side < sides; ++side) {
        std::copy_n(system.sides[side], size, rotated[side]);
    }
    tridiagonal.rotate(rotated.block());
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        solutions.trusted[i] = tridiagonal.is_definite(penalties[i] - trusted_share * system.magnitude);
        if (solutions.trusted[i]) {
            std::copy_n(rotated[0], sides * Dense::stride_for(size), solutions.rows[i * sides]);
            tridiagonal.solve(penalties[i], solutions.rows.block().rows_from(i * sides, sides));
        }
    }
    tridiagonal.rotate_back(solutions.rows.block());
}

}  // namespace

Solutions solve_ridge(const Algebra& algebra, const RidgeSystem& system, std::span<const double> penalties) {
    const std::size_t sides = system.sides.rows;
    Solutions solutions{Dense(penalties.size() * sides, system.matrix.rows), std::vector<bool>(penalties.size())};
    if (penalties.size() > many_penalties) {
        solve_by_rotation(algebra, system, penalties, solutions);
    }
    for (std::size_t i = 0; i < penalties.size(); ++i) {
        if (!solutions.trusted[i]) {
            solutions.trusted[i] =
                solve_by_cholesky(algebra, system, penalties[i], solutions.rows.block().rows_from(i * sides, sides));
        }
    }
    return solutions;
}

}  // namespace foldspan::models::linear
