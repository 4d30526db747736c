#include "kernels/per_level/lane_sort.hpp"
#include "kernels/sorting.hpp"

namespace foldspan::kernels {
namespace {

using Row = double __attribute__((vector_size(sorting_lanes * sizeof(double))));

void sort_columns(double* values, std::size_t rows) {
    lane_sort::sort_padded(reinterpret_cast<Row*>(values), rows, {});
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(SortingKernels, sorting){.sort_columns = sort_columns};

}  // namespace foldspan::kernels
