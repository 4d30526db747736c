#pragma once

#include <cstddef>

namespace foldspan::inline base {

/// Bytes: the lesser of `ulimit -v` and `ulimit -d`, or 0 if neither is set.
std::size_t address_space_limit();

/// How many of `wanted` threads the system lets this process have. oneTBB aborts if it cannot start one.
std::size_t startable_threads(std::size_t wanted);

}  // namespace foldspan::inline base
