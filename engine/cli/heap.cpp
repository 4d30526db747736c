#include "cli/heap.hpp"

#include <malloc.h>

#include <algorithm>

namespace foldspan::cli {

void keep_freed_memory([[maybe_unused]] std::size_t memory, [[maybe_unused]] std::size_t threads) {
#if defined(__GLIBC__)
    // The range in which glibc moves this threshold by itself.
    constexpr std::size_t least = 128 << 10;
    constexpr std::size_t most = 32 << 20;
    const auto largest_kept = static_cast<int>(memory == 0 ? most : std::clamp(memory / threads / 32, least, most));
    mallopt(M_MMAP_THRESHOLD, largest_kept);
    mallopt(M_TRIM_THRESHOLD, 2 * largest_kept);
#endif
}

}  // namespace foldspan::cli
