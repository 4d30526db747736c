#pragma once

#include <foldspan/matrix.hpp>

#include <algorithm>
#include <vector>

namespace foldspan::inline base {

/// Memory on at least a cache line's boundary. A large block asks for huge pages.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory, std::size_t bytes);

/// Aligns to 64 bytes, because a vectorised sum rounds differently at another alignment.
template <class T>
struct AlignedAllocator {
    using value_type = T;

    AlignedAllocator() = default;
    template <class U>
    AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t count) { free_aligned(memory, count * sizeof(T)); }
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

}  // namespace foldspan::inline base
