#pragma once

#include "kernels/dense.hpp"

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

}  // namespace foldspan::kernels
