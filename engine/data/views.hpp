#pragma once

#include "base/matrix.hpp"

namespace foldspan::data {

/// Throws Error unless the view has data, in at least one row and one column.
void require_shape(const MatrixView& features);

/// The view's own memory if that holds dense row-major doubles, else `copy`, which is then filled.
Rows dense_rows(const MatrixView& features, Matrix& copy);

/// The number of NaNs. Throws Error for an infinity.
std::size_t count_gaps(Rows features);

}  // namespace foldspan::data
