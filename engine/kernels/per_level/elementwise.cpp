// g++ 12 raises this falsely inside its AVX-512 header (GCC bug 105593).
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif

#include "kernels/elementwise.hpp"
#include "kernels/per_level/lanes.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

namespace foldspan::kernels {
namespace {

/// The last values are padded, and go through the same instructions as the others.
void change_each(double* values, std::size_t size, const auto& change) {
    std::array<double, Lanes::size> rest{};
    const std::size_t whole = size / Lanes::size * Lanes::size;
    std::copy(values + whole, values + size, rest.begin());
    for (std::size_t first = 0; first < size; first += Lanes::size) {
        double* lanes = first < whole ? values + first : rest.data();
        change(load(lanes)).store_unaligned(lanes);
    }
    std::copy_n(rest.begin(), size - whole, values + whole);
}

void exp_each(double* values, std::size_t size) {
    change_each(values, size, [](const Lanes& lanes) { return xsimd::exp(lanes); });
}

void log_each(double* values, std::size_t size) {
    change_each(values, size, [](const Lanes& lanes) {
        // xsimd's is wrong for subnormal numbers.
        const auto is_tiny = lanes < std::numeric_limits<double>::min();
        return xsimd::log(xsimd::select(is_tiny, lanes * 0x1p64, lanes)) -
               xsimd::select(is_tiny, Lanes(64 * std::numbers::ln2), Lanes(0.0));
    });
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(ElementwiseKernels, elementwise){.exp = exp_each, .log = log_each};

}  // namespace foldspan::kernels
