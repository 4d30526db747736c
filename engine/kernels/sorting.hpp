#pragma once

#include "kernels/levels.hpp"

#include <cstddef>
#include <span>

namespace foldspan::kernels {

inline constexpr std::size_t sorting_lanes = 4;

struct SortingKernels {
    /// Sorts each column of a matrix with `sorting_lanes` columns, which is aligned, and has a multiple of 8 rows.
    void (*sort_columns)(double* values, std::size_t rows);
};
FOLDSPAN_KERNEL_CHOOSER(SortingKernels, sorting)

/// Sorts numbers, none of them NaN, by a vectorised network.
void sort(std::span<double> values);

}  // namespace foldspan::kernels
