#pragma once

#include <foldspan/model.hpp>

namespace foldspan::calibration {

/// Least squares with an L1 penalty, for features of unit variance. Two classes are coded as 0 and 1. The penalty
/// is `share` of the least one that would leave no coefficient.
Model lasso(double share);

}  // namespace foldspan::calibration
