#pragma once

#include "kernels/dense.hpp"

#include <functional>
#include <optional>

namespace foldspan::kernels {

/// The largest eigenvalues of a symmetric matrix, falling, and a unit eigenvector for each in a row of `vectors`.
struct Eigenpairs {
    std::vector<double> values;
    Dense vectors;
};

/// Reads the upper triangle, and may write the lower one. `count` is at most the matrix's size. Throws Error if an
/// entry is not finite.
Eigenpairs leading_eigenpairs(const Algebra& algebra, const Block& matrix, std::size_t count);

/// Writes the product of a positive semi-definite matrix with each row of `vectors` to `out`, which starts as zeros.
using SymmetricProduct = std::function<void(const Block& vectors, const Block& out)>;

/// From products alone, by the block Lanczos method. Nothing if `most_vectors` were not enough to reach rounding, or if
/// an eigenvalue is repeated so often that a block may have missed a copy.
std::optional<Eigenpairs> leading_eigenpairs(const Algebra& algebra, const SymmetricProduct& product, std::size_t size,
                                             std::size_t count, std::size_t most_vectors);

// The factorisations that Eigen does. They are compiled once, for the baseline CPU.

/// Householder QR, in place, of the matrix whose columns are the first `count` rows of `columns`. Further rows are
/// multiplied by Q'. Entry (i, j) of R ends at columns[j][i]. Returns what multiply_by_q() needs besides.
std::vector<double> householder_qr(const Algebra& algebra, const Block& columns, std::size_t count);

/// Multiplies each row of `vectors` by the Q of householder_qr().
void multiply_by_q(const Block& columns, const std::vector<double>& coefficients, const Block& vectors);

/// Minimises |Rx - b|^2 + penalty |x|^2, where `system` is the upper triangular R followed by a column for each b.
/// Each x becomes a row of `solutions`. With no penalty it is the shortest solution, and singular values under
/// `tolerance` times the largest count as zero.
void solve_penalised(const Algebra& algebra, const Block& system, double penalty, double tolerance,
                     const Block& solutions);

/// Adds to an orthonormal basis what `vector` has beyond it, unless that is only rounding. Says whether it did.
bool extend_basis(const Algebra& algebra, std::vector<std::vector<double>>& basis, std::vector<double> vector);

/// The shortest solutions of (matrix + shift I) x = side, for a symmetric matrix given by its upper triangle and a side
/// in each row. Directions that are only rounding count as zero.
void solve_symmetric(const Block& matrix, double shift, const Block& sides, const Block& solutions);

/// These treat the first `cols` entries of every row as one vector, and by default all of them.
double dot(const Algebra& algebra, const Dense& a, const Dense& b, std::size_t cols = SIZE_MAX);
void add(const Algebra& algebra, Dense& out, double factor, const Dense& values, std::size_t cols = SIZE_MAX);

/// The product of a positive semi-definite matrix with a vector that is made of all rows of a Dense.
using LinearMap = std::function<Dense(const Dense&)>;

struct Descent {
    Dense step;
    std::size_t iterations = 0;
    bool has_converged = false;
};

/// The step to the minimum of a quadratic with this Hessian and gradient, by conjugate gradients. It ends once the
/// square of the preconditioned gradient has fallen to the share `accuracy`.
Descent descend(const Algebra& algebra, const LinearMap& hessian, const LinearMap& preconditioner, Dense gradient,
                double accuracy, std::size_t most_iterations);

}  // namespace foldspan::kernels
