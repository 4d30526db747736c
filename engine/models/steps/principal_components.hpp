#pragma once

#include "kernels/dense.hpp"
#include "models/steps/moments.hpp"

#include <foldspan/model.hpp>

namespace foldspan::models {

/// A row for each of up to `components` leading principal components. Equal rows have none, and get one row of zeros.
Matrix principal_loadings(std::size_t components, const Training& training, const ColumnMoments& moments,
                          const Context& context);

/// Scales a loading to unit length, with its largest entry positive, as in scikit-learn. Of entries that differ only by
/// rounding, the first counts as the largest.
void normalise_loading(const kernels::Algebra& algebra, std::span<double> loading);

}  // namespace foldspan::models
