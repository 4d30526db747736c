#pragma once

#include "kernels/reducers.hpp"

#include <foldspan/metric.hpp>
#include <vector>

namespace foldspan::metrics {

/// For each score, how many of `rising`, which is not empty, are no greater.
std::vector<Index> counts_up_to(std::span<const double> rising, std::span<const double> scores);

/// AUC and average precision: of the positive class where there are two, else the mean over the classes present,
/// each against the rest. Both are NaN for rows of one class, and for outputs without a column for each class.
kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu);

}  // namespace foldspan::metrics
