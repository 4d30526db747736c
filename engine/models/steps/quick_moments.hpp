#pragma once

#include "kernels/dense.hpp"
#include "models/steps/moments.hpp"

#include <foldspan/model.hpp>

namespace foldspan::models {

/// As column_moments(), in one vectorised pass, but a column with a gap gets NaN. The selection's centre is not used.
ColumnMoments moments_of_rows(const kernels::Algebra& algebra, kernels::Selection rows, std::span<const Index> counts);

/// As column_moments(), and as quick as moments_of_rows() where there are no gaps.
ColumnMoments training_moments(const Training& training, const Context& context);

}  // namespace foldspan::models
