#pragma once

#include "base/matrix.hpp"
#include "kernels/dense_kernels.hpp"

#include <foldspan/error.hpp>

#include <memory>
#include <stop_token>

namespace foldspan::kernels {

/// Rows or columns of a caller's matrix that are packed at a time.
inline constexpr std::size_t tile_depth = 128;

/// Owns a Block, which starts as zeros.
class Dense {
public:
    Dense() = default;
    Dense(std::size_t rows, std::size_t cols) : values_(rows * stride_for(cols)), rows_(rows), cols_(cols) {}

    /// An odd number of cache lines, so that a column's entries spread over all sets of the cache.
    static constexpr std::size_t stride_for(std::size_t cols) { return whole_panels(cols) | panel_width; }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t cols() const { return cols_; }
    double* operator[](std::size_t row) { return values_.data() + row * stride_for(cols_); }
    const double* operator[](std::size_t row) const { return values_.data() + row * stride_for(cols_); }

    /// Like a span, a Block does not say whether it may be written; that of a const object must not be.
    [[nodiscard]] Block block() const { return {const_cast<double*>(values_.data()), rows_, cols_, stride_for(cols_)}; }

private:
    AlignedVector<double> values_;
    std::size_t rows_ = 0;
    std::size_t cols_ = 0;
};

/// Owns a Factor in the layout that products read fastest: each panel is one run of memory. It starts unset.
class Panels {
public:
    Panels() = default;
    Panels(std::size_t lanes, std::size_t depth)
        : lanes_(lanes), depth_(depth), values_(AlignedAllocator<double>().allocate(size())) {}

    [[nodiscard]] Factor factor() const { return factor(depth_); }
    /// The start of each lane.
    [[nodiscard]] Factor factor(std::size_t depth) const {
        return {values_.get(), lanes_, depth, panel_step(), 1, panel_width};
    }

private:
    struct Release {
        void operator()(double* values) const { free_aligned(values); }
    };

    [[nodiscard]] std::size_t panel_step() const { return Dense::stride_for(depth_ * panel_width); }
    [[nodiscard]] std::size_t size() const { return whole_panels(lanes_) / panel_width * panel_step(); }

    std::size_t lanes_ = 0;
    std::size_t depth_ = 0;
    std::unique_ptr<double, Release> values_;
};

/// All rows of `matrix`, less `centre`.
inline Selection centred(Features matrix, const double* centre) {
    return {.data = matrix.data, .stride = matrix.cols, .cols = matrix.cols, .count = matrix.rows, .centre = centre};
}

/// All rows of `block`, less `centre`.
inline Selection centred(const Block& block, const double* centre) {
    return {.data = block.data, .stride = block.stride, .cols = block.cols, .count = block.rows, .centre = centre};
}

/// Those rows of `matrix`, which selects all rows.
inline Selection select_rows(Selection matrix, std::span<const Index> rows, const double* weights = nullptr) {
    matrix.rows = rows.data();
    matrix.count = rows.size();
    matrix.weights = weights;
    return matrix;
}

/// The first row of a selection, as it is stored.
inline std::vector<double> first_row(const Selection& rows) {
    return std::visit(
        [&](const auto* data) { return std::vector<double>(data + rows.start(0), data + rows.start(0) + rows.cols); },
        rows.data);
}

inline void scale_by(double* values, double factor, std::size_t size) {
    std::transform(values, values + size, values, [factor](double value) { return value * factor; });
}

/// Copies the upper triangle of a square block into the lower one.
void mirror_upper(const Block& matrix);

/// Dense arithmetic at one CPU level. Large operations use the threads of the current arena, which never changes a
/// bit, and throw Stopped soon after they are asked to.
class Algebra {
public:
    explicit Algebra(CpuLevel level, std::stop_token stop = {})
        : level_(level), wide_level_(widened(level)), products_(product_kernels(level)), stop_(std::move(stop)) {}

    /// As on a CPU that has no instructions beyond `level`, for tests and benchmarks.
    static Algebra narrow(CpuLevel level) {
        Algebra algebra(level);
        algebra.wide_level_ = level;
        return algebra;
    }

    [[nodiscard]] CpuLevel level() const { return level_; }
    /// Where the width-neutral kernels come from.
    [[nodiscard]] CpuLevel wide_level() const { return wide_level_; }
    void throw_if_stopped() const {
        if (stop_.stop_requested()) {
            throw Stopped();
        }
    }
    /// Calls `work` with each index below `count`, in parallel.
    void for_each(std::size_t count, const std::function<void(std::size_t)>& work) const;

    [[nodiscard]] double dot(const double* a, const double* b, std::size_t size) const {
        return products_.dot(a, b, size);
    }
    void add_scaled(double* out, double factor, const double* values, std::size_t size) const {
        products_.add_scaled(out, factor, values, size);
    }
    /// Subtracts each row of `basis` in turn, times the vector's product with that row of `measures`.
    void take_out(double* vector, const Block& basis, const Block& measures) const {
        for (std::size_t row = 0; row < basis.rows; ++row) {
            add_scaled(vector, -dot(measures[row], vector, basis.cols), basis[row], basis.cols);
        }
    }
    /// See ProductKernels::project_out.
    void project_out(double* vector, const Block& basis, std::size_t depth) const {
        products_.project_out(vector, basis, depth);
    }
    /// See ProductKernels::add_dots.
    void add_dots(const Selection& source, const Block& vectors, const Block& out) const {
        products_.add_dots(source, vectors, out);
    }
    /// See ProductKernels::multiply.
    void multiply(const Factor& left, const Factor& right, const Block& out, Update update = Update::assign,
                  Region region = Region::all) const;

    void copy(const Selection& source, const Block& out) const { packing().pack_columns(source, out.by_columns()); }
    void copy_transposed(const Selection& source, const Block& out) const {
        packing().pack_rows(source, out.by_columns());
    }
    void copy_transposed(const Block& source, const Block& out) const {
        copy_transposed(centred(source, std::vector<double>(source.cols).data()), out);
    }
    /// Copies at most `tile_rows` rows at a time, and hands `visit` the place of the first and the copy.
    void for_each_tile(const Selection& source, std::size_t tile_rows, const auto& visit) const {
        const Dense room(std::min(tile_rows, source.count), source.cols);
        for (std::size_t first = 0; first < source.count; first += tile_rows) {
            const Selection part = source.rows_from(first, tile_rows);
            const Block tile = room.block().rows_from(0, part.count);
            copy(part, tile);
            visit(first, tile);
        }
    }

    /// A factor whose lanes are the columns, or the rows, of `source`.
    [[nodiscard]] Panels pack_columns(const Selection& source) const;
    [[nodiscard]] Panels pack_columns(const Block& source) const {
        return pack_columns(centred(source, std::vector<double>(source.cols).data()));
    }
    [[nodiscard]] Panels pack_rows(const Selection& source) const;
    [[nodiscard]] Panels pack_rows(const Block& source) const {
        return pack_rows(centred(source, std::vector<double>(source.cols).data()));
    }
    /// See RowSumKernels.
    void add_rows(const Selection& source, double* sums) const { row_sum_kernels(wide_level_).add_rows(source, sums); }
    void add_rows(const Selection& source, double* sums, double* squares) const {
        row_sum_kernels(wide_level_).add_rows_and_squares(source, sums, squares);
    }

    /// Adds X'X to the upper triangle of `out`, or subtracts it, a tile of rows at a time.
    void add_column_products(const Selection& source, const Block& out, Update update = Update::add) const;
    /// Adds XX' to the upper triangle of `out`, a tile of columns at a time. Many rows of small whole numbers, in
    /// whatever type, are multiplied as integers.
    void add_row_products(const Selection& source, const Block& out) const;
    /// out = mixes X, a tile of columns at a time.
    void mix_rows(const Block& mixes, const Selection& source, const Block& out) const;
    /// Adds X'(X v - y) to each row of `out`, for those rows v of `vectors` and y of `targets`, in one pass over X.
    /// Without `targets`, y is 0.
    void add_gradients(const Selection& source, const Block& vectors, const Block& targets, const Block& out) const;

private:
    /// For at most `whole_depth` columns. False, and nothing added, unless they hold small whole numbers.
    bool add_whole_products(const Selection& source, const Block& out) const;
    [[nodiscard]] const PackingKernels& packing() const { return packing_kernels(wide_level_); }

    CpuLevel level_;
    CpuLevel wide_level_;
    const ProductKernels& products_;
    std::stop_token stop_;
};

}  // namespace foldspan::kernels
