#pragma once

#include <cstddef>
#include <functional>

// The only parallel loops. A thread that waits in one takes no unrelated task, and a caller's cancelled task does not
// cut one short.

namespace foldspan::inline base {

/// Bytes: the lesser of `ulimit -v` and `ulimit -d`, or 0 if neither is set.
std::size_t address_space_limit();

/// Runs `work` in a TBB arena of `threads` threads, even on fewer cores, or of as many as the system's limits allow.
/// With 0, it runs in the caller's arena.
void with_threads(std::size_t threads, const std::function<void()>& work);

/// The number of threads of the arena that the caller is in.
std::size_t current_threads();

/// Calls `work` for each index below `count`. If some calls throw, the exception of the lowest index comes out,
/// whichever thread met one first.
void for_each_index(std::size_t count, const std::function<void(std::size_t index)>& work);

/// As for_each_index(), for runs of `size` neighbouring indices, of which the last may be shorter.
inline void for_each_chunk(std::size_t count, std::size_t size,
                           const std::function<void(std::size_t first, std::size_t end)>& work) {
    for_each_index((count + size - 1) / size, [&](std::size_t i) { work(i * size, std::min(count, (i + 1) * size)); });
}

/// Calls `make` for each index in parallel, and `use` in the order of the indices, one at a time.
///
/// At most `window` indices are between their `make` and the end of their `use`, so results can wait in a ring of that
/// size.
void for_each_in_order(std::size_t count, std::size_t window, const std::function<void(std::size_t index)>& make,
                       const std::function<void(std::size_t index)>& use);

}  // namespace foldspan::inline base
