#pragma once

#include "kernels/levels.hpp"

#include <foldspan/matrix.hpp>

#include <cstdint>

namespace foldspan::kernels {

/// The kernels work on this many neighbouring doubles at a time: one cache line.
inline constexpr std::size_t panel_width = 8;

constexpr std::size_t whole_panels(std::size_t count) { return (count + panel_width - 1) / panel_width * panel_width; }

/// One factor of a product, borrowed: `lanes` vectors, each `depth` long, kept in panels of `panel_width` lanes.
struct Factor {
    double* data = nullptr;
    std::size_t lanes = 0;
    std::size_t depth = 0;
    std::size_t panel_step = 0;
    std::size_t lane_step = 0;
    std::size_t depth_step = 0;

    [[nodiscard]] double* lane(std::size_t index) const {
        return data + index / panel_width * panel_step + index % panel_width * lane_step;
    }
    /// `first` must start a panel.
    [[nodiscard]] Factor lanes_from(std::size_t first, std::size_t count) const {
        return {lane(first), count, depth, panel_step, lane_step, depth_step};
    }
    [[nodiscard]] Factor depth_from(std::size_t first, std::size_t count) const {
        return {data + first * depth_step, lanes, count, panel_step, lane_step, depth_step};
    }
};

/// Row-major doubles, borrowed. Kernels may read and write each row up to the end of its last panel.
struct Block {
    double* data = nullptr;
    std::size_t rows = 0;
    std::size_t cols = 0;
    std::size_t stride = 0;

    double* operator[](std::size_t row) const { return data + row * stride; }
    /// `col` must start a panel.
    [[nodiscard]] Block part(std::size_t row, std::size_t col, std::size_t row_count, std::size_t col_count) const {
        return {data + row * stride + col, row_count, col_count, stride};
    }
    [[nodiscard]] Block rows_from(std::size_t first, std::size_t count) const { return part(first, 0, count, cols); }
    [[nodiscard]] Factor by_rows() const { return {data, rows, cols, panel_width * stride, stride, 1}; }
    [[nodiscard]] Factor by_columns() const { return {data, cols, rows, panel_width, 1, stride}; }
};

/// Some rows of a caller's matrix, read as (value - centre[column]) * factors[column] * weights[position].
/// A null `factors` or `weights` stands for ones, and a null `rows` for the first `count` rows.
/// The kernels that read a selection are the one place where the engine widens compact features for arithmetic.
struct Selection {
    MatrixData data{};
    std::size_t stride = 0;
    std::size_t cols = 0;
    const Index* rows = nullptr;
    std::size_t count = 0;
    const double* centre = nullptr;
    const double* factors = nullptr;
    const double* weights = nullptr;
    std::size_t offset = 0;

    /// Where a row starts, counted from `data`.
    [[nodiscard]] std::size_t start(std::size_t position) const {
        return offset + (rows != nullptr ? rows[position] : position) * stride;
    }
    [[nodiscard]] double weight(std::size_t position) const { return weights != nullptr ? weights[position] : 1; }

    /// At most `most` rows from `first` on.
    [[nodiscard]] Selection rows_from(std::size_t first, std::size_t most) const {
        Selection part = *this;
        part.count = most < count - first ? most : count - first;
        if (rows != nullptr) {
            part.rows += first;
        } else {
            part.offset += first * stride;
        }
        part.weights = weights != nullptr ? weights + first : nullptr;
        return part;
    }
    /// At most `most` columns from `first` on.
    [[nodiscard]] Selection columns_from(std::size_t first, std::size_t most) const {
        Selection part = *this;
        part.cols = most < cols - first ? most : cols - first;
        part.offset += first;
        part.centre += first;
        part.factors = factors != nullptr ? factors + first : nullptr;
        return part;
    }
};

enum class Update { assign, add, subtract };

/// With `upper`, entries below the diagonal may or may not be written.
enum class Region { all, upper };

inline constexpr std::size_t whole_strip = 48;
inline constexpr std::size_t whole_depth = 2080;

/// Products and vector operations. No result depends on where its operands lie in memory.
struct ProductKernels {
    /// out[i][j] from the dot product of lane i of `left` and lane j of `right`, whose lane_step must be 1.
    /// Each entry's bits depend on its two lanes alone. Width-neutral.
    void (*multiply)(const Factor& left, const Factor& right, const Block& out, Update update, Region region);
    double (*dot)(const double* a, const double* b, std::size_t size);
    /// out += factor * values.
    void (*add_scaled)(double* out, double factor, const double* values, std::size_t size);
    /// Takes from `vector` its parts along the rows of `basis`, the last first. The rows are orthonormal in their first
    /// `depth` entries, and the others are carried along. It works on whole panels, whose spare entries must be 0.
    void (*project_out)(double* vector, const Block& basis, std::size_t depth);
    /// Adds to out[v][i] the product of vector v with row i, whose factors and weight are ignored. Nothing is packed,
    /// so for a few vectors it beats multiply().
    void (*add_dots)(const Selection& source, const Block& vectors, const Block& out);
    /// Adds XX' to the upper triangle of `out`, in `whole_strip` rows from `first` on. X has rows of `whole_depth`
    /// numbers within 255 of 0, and is padded to whole strips. It is exact.
    void (*add_whole_products)(const std::int16_t* rows, std::size_t first, const Block& out);
};
FOLDSPAN_KERNEL_CHOOSER(ProductKernels, product)

/// Packing fills the spare lanes of the last panel with zeros. It is width-neutral.
struct PackingKernels {
    /// Makes each column a lane of `out`, whose lane_step must be 1.
    void (*pack_columns)(const Selection& source, const Factor& out);
    /// Makes each row a lane of `out`, whose lane_step must be 1.
    void (*pack_rows)(const Selection& source, const Factor& out);
};
FOLDSPAN_KERNEL_CHOOSER(PackingKernels, packing)

/// Sums over rows, which ignore a selection's factors. They are width-neutral, and equal columns get equal sums.
struct RowSumKernels {
    /// Adds the weighted rows to `sums`.
    void (*add_rows)(const Selection& source, double* sums);
    /// Adds the weighted rows to `sums`, and their weighted squares to `squares`.
    void (*add_rows_and_squares)(const Selection& source, double* sums, double* squares);
};
FOLDSPAN_KERNEL_CHOOSER(RowSumKernels, row_sum)

/// The vectors of one pass of a tridiagonalisation, each padded with zeros to whole panels.
struct Reflection {
    const double* reflector = nullptr;
    const double* correction = nullptr;
    const double* next = nullptr;
    double* product = nullptr;
};

/// The inner loops of factorisations of symmetric matrices, which are kept in their upper triangles.
struct SymmetricKernels {
    /// Cholesky's method on the rows of `strip`, whose diagonal starts at its first entry. False at a pivot that is
    /// not positive. Width-neutral.
    bool (*factor_strip)(const Block& strip);
    /// From row `first` on: matrix -= reflector correction' + correction reflector', then product += matrix next.
    /// The matrix is padded to whole panels both ways, and its diagonal panels are kept whole.
    void (*reflect)(const Block& matrix, std::size_t first, const Reflection& vectors);
};
FOLDSPAN_KERNEL_CHOOSER(SymmetricKernels, symmetric)

}  // namespace foldspan::kernels
