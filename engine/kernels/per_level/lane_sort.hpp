#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <stop_token>
#include <utility>

// Sorts an array of SIMD vectors lane by lane: as many independent sorts as there are lanes. A sorting network needs
// only minima and maxima, so nothing moves between lanes and no branch depends on the data.
namespace foldspan::kernels::lane_sort {

template <class Vector>
[[gnu::always_inline]] inline void order(Vector& low, Vector& high) {
    const Vector a = low;
    const Vector b = high;
    low = a < b ? a : b;
    high = a < b ? b : a;
}

struct Network {
    std::array<std::pair<std::size_t, std::size_t>, 64> pairs{};
    std::size_t size = 0;
};

/// Batcher's odd-even merge sort.
constexpr Network sorting_network(std::size_t inputs) {
    Network network;
    for (std::size_t run = 1; run < inputs; run *= 2) {
        for (std::size_t step = run; step > 0; step /= 2) {
            for (std::size_t i = step % run; i + step < inputs; ++i) {
                if ((i - step % run) % (2 * step) < step && i / (2 * run) == (i + step) / (2 * run)) {
                    network.pairs[network.size++] = {i, i + step};
                }
            }
        }
    }
    return network;
}

/// Sorts a bitonic sequence.
constexpr Network bitonic_network(std::size_t inputs) {
    Network network;
    for (std::size_t step = inputs / 2; step > 0; step /= 2) {
        for (std::size_t i = 0; i < inputs; ++i) {
            if ((i & step) == 0) {
                network.pairs[network.size++] = {i, i + step};
            }
        }
    }
    return network;
}

/// Runs a network on items that lie `stride` apart, holding them in registers meanwhile.
template <Network (*Make)(std::size_t), std::size_t Inputs, class Vector>
[[gnu::always_inline]] inline void run(Vector* items, std::size_t stride = 1) {
    constexpr Network network = Make(Inputs);
    std::array<Vector, Inputs> held;
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Inputs; ++i) {
        held[i] = items[i * stride];
    }
#pragma GCC unroll 64
    for (std::size_t i = 0; i < network.size; ++i) {
        order(held[network.pairs[i].first], held[network.pairs[i].second]);
    }
#pragma GCC unroll 16
    for (std::size_t i = 0; i < Inputs; ++i) {
        items[i * stride] = held[i];
    }
}

/// The first stages of a bitonic merge, in one pass over `size` items, for each block of that size up to `end`.
template <std::size_t Radix, class Vector>
void merge_pass(Vector* items, const Vector* end, std::size_t size) {
    const std::size_t stride = size / Radix;
    for (; items < end; items += size) {
        for (std::size_t i = 0; i < stride; ++i) {
            run<bitonic_network, Radix>(items + i, stride);
        }
    }
}

/// Sorts each block of `size` bitonic items up to `end`. The size is a power of two, from 8.
template <class Vector>
void merge_blocks(Vector* items, const Vector* end, std::size_t size) {
    constexpr std::size_t cached = 512;
    if (size > cached) {
        merge_pass<8>(items, end, size);
        for (; items < end; items += size / 8) {
            merge_blocks(items, items + size / 8, size / 8);
        }
        return;
    }
    for (; size >= 64; size /= 8) {
        merge_pass<8>(items, end, size);
    }
    if (size == 32) {
        merge_pass<4>(items, end, 32);
        size = 8;
    }
    if (size == 16) {
        merge_pass<16>(items, end, 16);
    } else {
        merge_pass<8>(items, end, 8);
    }
}

/// Sorts items that would be bitonic if infinities followed them. The size is a multiple of 8.
template <class Vector>
void merge(Vector* items, std::size_t size) {
    while (size > 0) {
        const std::size_t block = std::bit_floor(size);
        size -= block;
        for (std::size_t i = 0; i < size; ++i) {
            order(items[i], items[i + block]);
        }
        merge_blocks(items, items + block, block);
        items += block;
    }
}

/// The first three stages of merging two sorted halves, in one pass. The size is a power of two, from 64.
template <class Vector>
void mirror_pass(Vector* items, std::size_t size) {
    const std::size_t stride = size / 8;
    for (std::size_t i = 0; i < stride; ++i) {
        Vector* low = items + i;
        Vector* high = items + size - 1 - i;
        std::array<Vector, 8> held;
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            held[k] = low[k * stride];
            held[7 - k] = *(high - k * stride);
            order(held[k], held[7 - k]);
        }
        run<bitonic_network, 4>(held.data());
        run<bitonic_network, 4>(held.data() + 4);
#pragma GCC unroll 4
        for (std::size_t k = 0; k < 4; ++k) {
            low[k * stride] = held[k];
            *(high - k * stride) = held[7 - k];
        }
    }
}

/// The size is a multiple of 8.
template <class Vector>
void sort_padded(Vector* items, std::size_t size, const std::stop_token& stop) {
    if (size == 8) {
        run<sorting_network, 8>(items);
        return;
    }
    if (size == 16) {
        run<sorting_network, 16>(items);
        return;
    }
    const std::size_t half = std::bit_floor(size - 1);
    sort_padded(items, half, stop);
    sort_padded(items + half, size - half, stop);
    constexpr std::size_t long_merge = 1U << 14U;
    if (size > long_merge && stop.stop_requested()) {
        return;
    }
    if (size == 2 * half && size >= 64) {
        mirror_pass(items, size);
        merge_blocks(items, items + size, size / 8);
        return;
    }
    for (std::size_t i = 0; i < size - half; ++i) {
        order(items[half - 1 - i], items[half + i]);
    }
    merge_blocks(items, items + half, half);
    merge(items + half, size - half);
}

/// Sorts unsigned integers, and overwrites the 8 items after them. After a stop request it may leave them unsorted.
template <class Vector>
void sort(Vector* items, std::size_t size, const std::stop_token& stop) {
    for (std::size_t i = 0; i < 8; ++i) {
        items[size + i] = ~Vector{};
    }
    if (size <= 4) {
        run<sorting_network, 4>(items);
    } else {
        sort_padded(items, (size + 7) / 8 * 8, stop);
    }
}

}  // namespace foldspan::kernels::lane_sort
