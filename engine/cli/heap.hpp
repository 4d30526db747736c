#pragma once

#include <cstddef>

namespace foldspan::cli {

/// Every block of splits allocates and frees its workspace, which is quick only if the heap keeps it. But each thread
/// may have a heap of its own, so together they keep only a small part of `memory`, unless that is 0.
void keep_freed_memory(std::size_t memory, std::size_t threads);

}  // namespace foldspan::cli
