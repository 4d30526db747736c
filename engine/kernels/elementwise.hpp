#pragma once

#include "kernels/levels.hpp"

#include <cstddef>

namespace foldspan::kernels {

/// In place, and many times as fast as std::exp and std::log; see base/portable_math.cpp.
struct ElementwiseKernels {
    /// A result that would be subnormal becomes 0.
    void (*exp)(double* values, std::size_t size);
    void (*log)(double* values, std::size_t size);
};
FOLDSPAN_KERNEL_CHOOSER(ElementwiseKernels, elementwise)

}  // namespace foldspan::kernels
