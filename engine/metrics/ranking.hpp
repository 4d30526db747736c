#pragma once

#include "kernels/reducers.hpp"

#include <foldspan/metric.hpp>

namespace foldspan::metrics {

/// AUC and average precision: of the positive class where there are two, else the mean over the classes present,
/// each against the rest. Both are NaN for rows of one class, and for outputs without a column for each class.
kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu);

}  // namespace foldspan::metrics
