#include "data/views.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace foldspan::data {

void require_shape(const MatrixView& features) {
    if (features.rows == 0 || features.cols == 0) {
        throw Error(fmt::format("the features are {} x {}. Give at least one row and one column.", features.rows,
                                features.cols));
    }
    if (features.rows > std::numeric_limits<std::int32_t>::max()) {
        throw Error(fmt::format("the features have {} rows; the limit is 2^31 - 1. Use a sample.", features.rows));
    }
    if (std::visit([](const auto* data) { return data == nullptr; }, features.data)) {
        throw Error("the features' pointer is null. Make the view from a matrix that holds data.");
    }
}

Rows dense_rows(const MatrixView& features, Matrix& copy) {
    const auto* const* doubles = std::get_if<const double*>(&features.data);
    if (doubles != nullptr && features.col_stride == 1 &&
        features.row_stride == static_cast<std::ptrdiff_t>(features.cols)) {
        return {*doubles, features.rows, features.cols};
    }
    copy = Matrix(features.rows, features.cols);
    const auto fill = [&](const auto* data) {
        for (std::size_t row = 0; row < features.rows; ++row) {
            const auto* start = data + static_cast<std::ptrdiff_t>(row) * features.row_stride;
            for (std::size_t col = 0; col < features.cols; ++col) {
                copy[row][col] = start[static_cast<std::ptrdiff_t>(col) * features.col_stride];
            }
        }
    };
    std::visit(fill, features.data);
    return copy.view();
}

std::size_t count_gaps(Rows features) {
    std::size_t gaps = 0;
    for (std::size_t cell = 0; cell < features.rows * features.cols; ++cell) {
        if (std::isfinite(features.data[cell])) {
            continue;
        }
        if (std::isinf(features.data[cell])) {
            throw Error(
                fmt::format("the feature at row {}, column {} is infinite. Correct it, or mark it as missing "
                            "with NaN.",
                            cell / features.cols, cell % features.cols));
        }
        ++gaps;
    }
    return gaps;
}

}  // namespace foldspan::data
