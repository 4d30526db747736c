#pragma once

#include "kernels/dense_kernels.hpp"

#include <xsimd/xsimd.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace foldspan::kernels {

using Lanes = xsimd::batch<double>;

inline constexpr std::size_t vectors_per_panel = panel_width / Lanes::size;

inline Lanes load(const double* values) { return Lanes::load_unaligned(values); }

template <class Compact>
Lanes load(const Compact* values) {
    std::array<double, Lanes::size> wide{};
    std::copy_n(values, Lanes::size, wide.begin());
    return Lanes::load_unaligned(wide.data());
}

/// a * b + c, fused at every level that has the instruction. xsimd::fma may leave that to the optimiser.
inline Lanes multiply_add(Lanes a, Lanes b, Lanes c) {
#if defined(__AVX512F__)
    return _mm512_fmadd_pd(a, b, c);
#elif defined(__FMA__)
    return _mm256_fmadd_pd(a, b, c);
#else
    return xsimd::fma(a, b, c);
#endif
}

inline double multiply_add(double a, double b, double c) {
#if defined(__FP_FAST_FMA) || defined(__FMA__)
    return std::fma(a, b, c);
#else
    return a * b + c;
#endif
}

inline double sum_of(Lanes lanes) {
    std::array<double, Lanes::size> values{};
    lanes.store_unaligned(values.data());
    for (std::size_t half = Lanes::size / 2; half > 0; half /= 2) {
        for (std::size_t i = 0; i < half; ++i) {
            values[i] += values[i + half];
        }
    }
    return values[0];
}

/// The product of this CPU level, for its other kernels.
void multiply_tiles(const Factor& left, const Factor& right, const Block& out, Update update, Region region);

}  // namespace foldspan::kernels
