#pragma once

#include <cstddef>
#include <functional>

// Loops for use inside a fit. A thread that waits in them takes no unrelated task, and a cancelled outer loop does not
// cut them short. They pass on the first exception.
namespace foldspan::inline base {

void for_each_index(std::size_t count, const std::function<void(std::size_t index)>& work);

/// Calls `make` for each index in parallel, and `use` in the order of the indices, one at a time.
///
/// No two calls of `make` that overlap have the same `thread`, which is below thread_count(). At most `window` indices
/// are between their `make` and the end of their `use`, so results can wait in a ring of that size.
void for_each_in_order(std::size_t count, std::size_t window,
                       const std::function<void(std::size_t index, std::size_t thread)>& make,
                       const std::function<void(std::size_t index)>& use);

std::size_t thread_count();

}  // namespace foldspan::inline base
