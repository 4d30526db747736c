#pragma once

#include "base/lists.hpp"

#include <variant>

namespace foldspan::inline base {

/// Memory on at least a cache line's boundary. A large block asks for huge pages.
void* allocate_aligned(std::size_t bytes);
void free_aligned(void* memory);

/// Aligns to 64 bytes, because a vectorised sum rounds differently at another alignment.
template <class T>
struct AlignedAllocator {
    using value_type = T;

    AlignedAllocator() = default;
    template <class U>
    AlignedAllocator(const AlignedAllocator<U>& /*other*/) {}

    T* allocate(std::size_t count) { return static_cast<T*>(allocate_aligned(count * sizeof(T))); }
    void deallocate(T* memory, std::size_t /*count*/) { free_aligned(memory); }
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

/// Dense row-major features in their own type, borrowed. They are read as doubles, a row or a block at a time.
struct Features {
    MatrixData data{};
    std::size_t rows = 0;
    std::size_t cols = 0;

    Features() = default;
    Features(MatrixData first, std::size_t row_count, std::size_t col_count)
        : data(first), rows(row_count), cols(col_count) {}
    Features(Rows doubles) : Features(doubles.data, doubles.rows, doubles.cols) {}
    explicit Features(const MatrixView& dense) : Features(dense.data, dense.rows, dense.cols) {}

    [[nodiscard]] double at(std::size_t row, std::size_t col) const {
        return std::visit([&](const auto* values) { return static_cast<double>(values[row * cols + col]); }, data);
    }
    /// Null unless they are doubles.
    [[nodiscard]] const double* doubles() const { return data.index() == 0 ? std::get<const double*>(data) : nullptr; }
    [[nodiscard]] std::size_t stored_bytes() const;
    [[nodiscard]] Features rows_from(std::size_t first, std::size_t most) const;
    void copy_to(double* out) const;
    /// The features themselves if they are doubles, and else `copy`, which is filled.
    [[nodiscard]] Rows widened(Matrix& copy) const;
    /// One row, in the manner of widened().
    [[nodiscard]] std::span<const double> row(std::size_t index, Matrix& copy) const {
        return rows_from(index, 1).widened(copy)[0];
    }
    /// Visits all rows in order, in blocks that fit the cache. `first` is the place of a block's first row.
    void for_each_block(const std::function<void(std::size_t first, Rows block)>& visit) const;
};

/// A copy of the chosen rows, in the order given.
Matrix gather(Features source, std::span<const Index> rows);
Matrix gather(Features source, std::span<const Index> rows, std::span<const Index> columns);

/// An empty list, which stands for none or for a default, stays empty.
template <class T>
std::vector<T> gather(std::span<const T> source, std::span<const Index> rows) {
    return mapped(source.empty() ? 0 : rows.size(), [&](std::size_t i) { return source[rows[i]]; });
}

}  // namespace foldspan::inline base
