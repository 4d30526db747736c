#pragma once

#include <span>

namespace foldspan::kernels {

/// Sorts numbers, none of them NaN, by a vectorised network.
void sort(std::span<double> values);

}  // namespace foldspan::kernels
