#pragma once

#include <foldspan/random.hpp>

#include <span>
#include <utility>

namespace foldspan::resample {

/// Fisher-Yates, because std::shuffle differs between standard libraries.
template <class T>
void shuffle(std::span<T> items, Random& random) {
    for (std::size_t left = items.size(); left > 1; --left) {
        std::swap(items[left - 1], items[random.below(static_cast<std::uint32_t>(left))]);
    }
}

}  // namespace foldspan::resample
