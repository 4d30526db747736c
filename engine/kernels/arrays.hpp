#pragma once

// Only arithmetic element by element is left to xtensor, so the width of its vectors changes no bit.
#define XTENSOR_USE_XSIMD
#if __has_include(<xtensor/containers/xadapt.hpp>)
#include <xtensor/containers/xadapt.hpp>
#include <xtensor/core/xnoalias.hpp>
#else
#include <xtensor/xadapt.hpp>
#include <xtensor/xnoalias.hpp>
#endif

#include <array>
#include <span>

namespace foldspan::kernels {

/// An xtensor array that borrows `values`.
template <class T>
auto adapt(std::span<T> values) {
    return xt::adapt(values.data(), values.size(), xt::no_ownership(), std::array{values.size()});
}

}  // namespace foldspan::kernels
