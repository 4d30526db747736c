#pragma once

#include <foldspan/matrix.hpp>

#include <concepts>

namespace foldspan {

/// Borrows an Eigen matrix, array, map or block of a type in MatrixData. An expression must be evaluated first.
template <class Dense>
    requires requires(const Dense& dense) { dense.data() + dense.rowStride() + dense.colStride(); }
MatrixView view(const Dense& dense) {
    return {dense.data(), static_cast<std::size_t>(dense.rows()), static_cast<std::size_t>(dense.cols()),
            dense.rowStride(), dense.colStride()};
}

/// A temporary matrix would be gone before the view is read.
template <class Dense>
    requires std::same_as<Dense, typename Dense::PlainObject>
MatrixView view(const Dense&& dense) = delete;

}  // namespace foldspan
