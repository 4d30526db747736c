#include "base/matrix.hpp"

#include <sys/mman.h>

#include <new>

namespace foldspan::inline base {
namespace {

constexpr std::align_val_t cache_line{64};
constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// The huge pages that a large block fills at least by half. Passes over them miss the TLB far less often. Smaller
/// blocks get none, since a virtual machine may take milliseconds to supply one.
std::size_t huge_bytes(std::size_t bytes) {
    return bytes < 2 * huge_page ? 0 : (bytes + huge_page / 2) / huge_page * huge_page;
}

/// Maps a block's pages in one call, which costs half as much as a fault for each.
void prefault([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(MADV_POPULATE_WRITE)
    constexpr std::size_t page = 4096;
    if (bytes >= huge_page / 2) {
        const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % page;
        madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / page * page, MADV_POPULATE_WRITE);
    }
#endif
}

}  // namespace

void* allocate_aligned(std::size_t bytes) {
    if (huge_bytes(bytes) == 0) {
        void* memory = ::operator new(bytes, cache_line);
        prefault(memory, bytes);
        return memory;
    }
    // Aligned by hand, with the true start kept just before the block. glibc cannot reuse a block that it has aligned
    // itself for another of the same size, so its heap would grow with every split.
    void* start = ::operator new(std::max(bytes, huge_bytes(bytes)) + huge_page);
    char* memory = static_cast<char*>(start) + (huge_page - reinterpret_cast<std::uintptr_t>(start) % huge_page);
    madvise(memory, huge_bytes(bytes), MADV_HUGEPAGE);
    reinterpret_cast<void**>(memory)[-1] = start;
    return memory;
}

void free_aligned(void* memory, std::size_t bytes) {
    if (huge_bytes(bytes) == 0) {
        ::operator delete(memory, cache_line);
    } else {
        ::operator delete(static_cast<void**>(memory)[-1]);
    }
}

}  // namespace foldspan::inline base
