#include "base/matrix.hpp"
#include "kernels/cuts.hpp"
#include "kernels/reducers.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::kernels {
namespace {

/// Merges two rising runs of one length, whose values lie `step` apart. It works from both ends, without a branch.
void merge(const double* a, const double* b, std::size_t step, std::size_t length, double* out) {
    const double* last_a = a + (length - 1) * step;
    const double* last_b = b + (length - 1) * step;
    for (std::size_t i = 0;;) {
        const auto takes_b = static_cast<std::size_t>(*b < *a);
        const auto takes_last_a = static_cast<std::size_t>(*last_b < *last_a);
        out[i] = std::min(*a, *b);
        out[2 * length - 1 - i] = std::max(*last_a, *last_b);
        if (++i == length) {
            return;
        }
        a += (1 - takes_b) * step;
        b += takes_b * step;
        last_a -= takes_last_a * step;
        last_b -= (1 - takes_last_a) * step;
    }
}

}  // namespace

void sort(std::span<double> values) {
    const std::size_t rows = 8 * (values.size() / (8 * sorting_lanes) + 1);
    AlignedVector<double> lanes(2 * rows * sorting_lanes, HUGE_VAL);
    double* halves = &lanes[rows * sorting_lanes];
    std::ranges::copy(values, lanes.begin());
    // Every level gives the same order.
    cut_kernels(default_cpu_level()).sort_columns(lanes.data(), rows);
    merge(lanes.data(), &lanes[1], sorting_lanes, rows, halves);
    merge(&lanes[2], &lanes[3], sorting_lanes, rows, halves + 2 * rows);
    merge(halves, halves + 2 * rows, 1, 2 * rows, lanes.data());
    std::copy_n(lanes.begin(), values.size(), values.begin());
}

}  // namespace foldspan::kernels
