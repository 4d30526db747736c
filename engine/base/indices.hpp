#pragma once

#include <foldspan/matrix.hpp>

#include <numeric>
#include <vector>

namespace foldspan::inline base {

/// The quotient, rounded up.
constexpr std::size_t divided_up(std::size_t amount, std::size_t parts) { return (amount + parts - 1) / parts; }

/// 0, 1 and so on.
inline std::vector<Index> first_indices(std::size_t count) {
    std::vector<Index> indices(count);
    std::iota(indices.begin(), indices.end(), Index{0});
    return indices;
}

}  // namespace foldspan::inline base
