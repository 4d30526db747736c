#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <variant>

namespace foldspan {

/// The number of a row or of a unit.
using Index = std::uint32_t;

/// The first element of a matrix, in one of the types that are read in place.
using MatrixData = std::variant<const double*, const float*, const std::int8_t*, const std::uint8_t*,
                                const std::int16_t*, const std::uint16_t*>;

/// A caller's matrix, borrowed. Element (r, c) lies at data[r * row_stride + c * col_stride].
struct MatrixView {
    MatrixData data{};
    std::size_t rows = 0;
    std::size_t cols = 0;
    std::ptrdiff_t row_stride = 0;
    std::ptrdiff_t col_stride = 1;
};

enum class Layout { row_major, column_major };

/// Borrows a dense array.
inline MatrixView view(MatrixData data, std::size_t rows, std::size_t cols, Layout layout = Layout::row_major) {
    if (layout == Layout::row_major) {
        return {data, rows, cols, static_cast<std::ptrdiff_t>(cols), 1};
    }
    return {data, rows, cols, 1, static_cast<std::ptrdiff_t>(rows)};
}

/// Dense row-major doubles, borrowed: the one form in which models and steps read data.
struct Rows {
    const double* data = nullptr;
    std::size_t rows = 0;
    std::size_t cols = 0;

    std::span<const double> operator[](std::size_t row) const { return {data + row * cols, cols}; }
    operator MatrixView() const { return view(data, rows, cols); }
};

/// Dense row-major doubles to be filled.
struct MutableRows {
    double* data = nullptr;
    std::size_t rows = 0;
    std::size_t cols = 0;

    std::span<double> operator[](std::size_t row) const { return {data + row * cols, cols}; }
    operator Rows() const { return {data, rows, cols}; }
};

}  // namespace foldspan
