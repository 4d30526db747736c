#include "base/matrix.hpp"

#include <sys/mman.h>

#include <new>

namespace foldspan::inline base {
namespace {

constexpr std::size_t cache_line = 64;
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
    // Aligned by hand, with the true start kept just before the block. glibc cannot reuse a block that it has aligned
    // itself for another of the same size, so its heap would grow with every split.
    const std::size_t alignment = huge_bytes(bytes) == 0 ? cache_line : huge_page;
    void* start = ::operator new(std::max(bytes, huge_bytes(bytes)) + alignment);
    char* memory = static_cast<char*>(start) + (alignment - reinterpret_cast<std::uintptr_t>(start) % alignment);
    if (alignment == huge_page) {
        madvise(memory, huge_bytes(bytes), MADV_HUGEPAGE);
    } else {
        prefault(memory, bytes);
    }
    reinterpret_cast<void**>(memory)[-1] = start;
    return memory;
}

void free_aligned(void* memory) { ::operator delete(static_cast<void**>(memory)[-1]); }

std::size_t Features::stored_bytes() const {
    return rows * cols * std::visit([](const auto* values) { return sizeof(*values); }, data);
}

Features Features::rows_from(std::size_t first, std::size_t most) const {
    return {std::visit([&](const auto* values) { return MatrixData(values + first * cols); }, data),
            std::min(most, rows - first), cols};
}

void Features::copy_to(double* out) const {
    std::visit([&](const auto* values) { std::copy_n(values, rows * cols, out); }, data);
}

Rows Features::widened(Matrix& copy) const {
    if (data.index() == 0) {
        return {doubles(), rows, cols};
    }
    if (copy.rows() != rows || copy.cols() != cols) {
        copy = Matrix(rows, cols);
    }
    copy_to(copy.data());
    return copy.view();
}

void Features::for_each_block(const std::function<void(std::size_t, Rows)>& visit) const {
    constexpr std::size_t cells_at_once = 1 << 15;
    const std::size_t block = cells_at_once / (cols + 1) + 1;
    Matrix copy;
    for (std::size_t first = 0; first < rows; first += block) {
        visit(first, rows_from(first, block).widened(copy));
    }
}

Matrix gather(Features source, std::span<const Index> rows) {
    Matrix picked(rows.size(), source.cols);
    std::visit(
        [&](const auto* values) {
            for (std::size_t i = 0; i < rows.size(); ++i) {
                std::copy_n(values + rows[i] * source.cols, source.cols, picked[i].data());
            }
        },
        source.data);
    return picked;
}

Matrix gather(Features source, std::span<const Index> rows, std::span<const Index> columns) {
    Matrix chosen(rows.size(), columns.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        std::ranges::transform(columns, chosen[i].begin(), [&](Index column) { return source.at(rows[i], column); });
    }
    return chosen;
}

}  // namespace foldspan::inline base
