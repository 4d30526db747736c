#include "kernels/reducer_loops.hpp"

namespace foldspan::kernels {

FOLDSPAN_KERNEL_TABLE(ReducerKernels, reducers) = reducer_loops::table<xsimd::batch<double>>;

}  // namespace foldspan::kernels
