#include "kernels/matrix.hpp"

#include <sys/mman.h>

#include <new>

namespace foldspan {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

/// The huge pages that a block fills at least by half. One costs as much to fault in as some thirty small pages, and
/// passes over it miss the TLB far less often.
std::size_t huge_bytes(std::size_t bytes) { return (bytes + huge_page / 2) / huge_page * huge_page; }

std::align_val_t alignment_for(std::size_t bytes) {
    return std::align_val_t{huge_bytes(bytes) > 0 ? huge_page : cache_line};
}

}  // namespace

void* allocate_aligned(std::size_t bytes) {
    void* memory = ::operator new(std::max(bytes, huge_bytes(bytes)), alignment_for(bytes));
    if (huge_bytes(bytes) > 0) {
        madvise(memory, huge_bytes(bytes), MADV_HUGEPAGE);
    }
    return memory;
}

void free_aligned(void* memory, std::size_t bytes) { ::operator delete(memory, alignment_for(bytes)); }

}  // namespace foldspan
