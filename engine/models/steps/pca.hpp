#pragma once

#include "base/matrix.hpp"
#include "models/steps/moments.hpp"

#include <foldspan/model.hpp>

namespace foldspan::models {

/// A row for each of up to `components` leading principal components. Equal rows have none, and get one row of zeros.
Matrix principal_loadings(std::size_t components, const Training& training, const ColumnMoments& moments,
                          const Context& context);

}  // namespace foldspan::models
