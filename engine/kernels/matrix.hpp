#pragma once

#include <foldspan/matrix.hpp>

#include <sys/mman.h>

#include <algorithm>
#include <new>
#include <vector>

namespace foldspan {

/// Asks for huge pages under a large block that is not yet touched: passes over it then miss the TLB far less often.
inline void prefer_huge_pages(void* memory, std::size_t bytes) {
    constexpr std::size_t huge_page = std::size_t{2} << 20U;
    if (bytes >= 2 * huge_page) {
        const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
        madvise(static_cast<char*>(memory) + skipped, (bytes - skipped) / huge_page * huge_page, MADV_HUGEPAGE);
    }
}

/// Aligns to 64 bytes, because a vectorised sum rounds differently at another alignment.
template <class T>
struct AlignedAllocator {
    using value_type = T;
    static constexpr std::align_val_t alignment{64};

    AlignedAllocator() = default;
    template <class U>
    AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) {
        void* memory = ::operator new(count * sizeof(T), alignment);
        prefer_huge_pages(memory, count * sizeof(T));
        return static_cast<T*>(memory);
    }
    void deallocate(T* memory, std::size_t /*count*/) { ::operator delete(memory, alignment); }
    bool operator==(const AlignedAllocator&) const = default;
};

template <class T>
using AlignedVector = std::vector<T, AlignedAllocator<T>>;

/// Owns dense row-major doubles, which start as zeros.
class Matrix {
public:
    Matrix() = default;
    Matrix(std::size_t rows, std::size_t cols) : values_(rows * cols), rows_(rows), cols_(cols) {}

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t cols() const { return cols_; }
    [[nodiscard]] double* data() { return values_.data(); }
    [[nodiscard]] const double* data() const { return values_.data(); }
    std::span<double> operator[](std::size_t row) { return {data() + row * cols_, cols_}; }
    std::span<const double> operator[](std::size_t row) const { return {data() + row * cols_, cols_}; }

    [[nodiscard]] Rows view() const { return {data(), rows_, cols_}; }
    [[nodiscard]] MutableRows mutable_view() { return {data(), rows_, cols_}; }

private:
    AlignedVector<double> values_;
    std::size_t rows_ = 0;
    std::size_t cols_ = 0;
};

/// A copy of the chosen rows, in the order given.
inline Matrix gather(Rows source, std::span<const Index> rows) {
    Matrix picked(rows.size(), source.cols);
    for (std::size_t i = 0; i < rows.size(); ++i) {
        std::copy_n(source[rows[i]].data(), source.cols, picked[i].data());
    }
    return picked;
}

template <class T>
std::vector<T> gather(std::span<const T> source, std::span<const Index> rows) {
    std::vector<T> picked(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) {
        picked[i] = source[rows[i]];
    }
    return picked;
}

}  // namespace foldspan
