#pragma once

#include <foldspan/export.hpp>

#include <cstddef>
#include <functional>

namespace foldspan::inline base {

/// Runs `work` in a TBB arena of exactly `threads` threads, even on fewer cores; with 0, in the caller's arena.
FOLDSPAN_API void with_threads(std::size_t threads, const std::function<void()>& work);

/// The number of threads of the arena that the caller is in.
FOLDSPAN_API std::size_t current_threads();

}  // namespace foldspan::inline base
