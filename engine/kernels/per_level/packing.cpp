#include "kernels/per_level/lanes.hpp"

#include <algorithm>

namespace foldspan::kernels {
namespace {

/// Selected rows lie anywhere, so the hardware cannot guess the next ones. This many values are fetched ahead,
/// into the second-level cache, which can wait for more lines at once than the first.
constexpr std::size_t values_ahead = 2048;

void prefetch(const void* value) { __builtin_prefetch(value, 0, 2); }

double value_at(const Selection& source, const auto* row, std::size_t col, double weight) {
    return (row[col] - source.centre[col]) * (source.factors != nullptr ? source.factors[col] * weight : weight);
}

Lanes values_at(const Selection& source, const auto* row, std::size_t col, Lanes weight) {
    const Lanes factor = source.factors != nullptr ? load(source.factors + col) * weight : weight;
    return (load(row + col) - load(source.centre + col)) * factor;
}

void pack_columns_of(const auto* data, const Selection& selection, const Factor& out) {
    const Selection source = selection;  // Stores cannot alias a copy.
    const std::size_t panel_step = out.panel_step;
    const std::size_t rows_ahead = 1 + values_ahead / (source.cols + 1);
    for (std::size_t position = 0; position < source.count; ++position) {
        const auto* row = data + source.start(position);
        const auto* ahead = data + source.start(std::min(position + rows_ahead, source.count - 1));
        const double weight = source.weight(position);
        double* target = out.data + position * out.depth_step;
        std::size_t col = 0;
        for (; col + panel_width <= source.cols; col += panel_width, target += panel_step) {
            prefetch(ahead + col);
            for (std::size_t lane = 0; lane < panel_width; lane += Lanes::size) {
                values_at(source, row, col + lane, Lanes(weight)).store_unaligned(target + lane);
            }
        }
        if (col < source.cols) {
            prefetch(ahead + source.cols - 1);
            std::fill_n(target, panel_width, 0.0);
            for (; col < source.cols; ++col) {
                *target++ = value_at(source, row, col, weight);
            }
        }
    }
}

void pack_columns(const Selection& source, const Factor& out) {
    std::visit([&](const auto* data) { pack_columns_of(data, source, out); }, source.data);
}

/// A few columns of one panel's rows, on their way to being transposed.
constexpr std::size_t staged_cols = 64;
using Stage = std::array<double, panel_width * staged_cols>;

void stage_rows(const auto* data, const Selection& source, std::size_t first, Stage& stage) {
    for (std::size_t lane = 0; lane < panel_width; ++lane) {
        double* target = stage.data() + lane * staged_cols;
        if (first + lane >= source.count) {
            std::fill_n(target, staged_cols, 0.0);
            continue;
        }
        const auto* row = data + source.start(first + lane);
        const auto* ahead = data + source.start(std::min(first + lane + panel_width, source.count - 1));
        const double weight = source.weight(first + lane);
        std::size_t col = 0;
        for (; col + Lanes::size <= source.cols; col += Lanes::size) {
            prefetch(ahead + col);
            values_at(source, row, col, Lanes(weight)).store_unaligned(target + col);
        }
        for (; col < source.cols; ++col) {
            target[col] = value_at(source, row, col, weight);
        }
    }
}

/// With a constant step, compilers turn this into shuffles.
template <class Step>
void transpose(const Stage& stage, std::size_t cols, double* __restrict out, Step step) {
    for (std::size_t col = 0; col < cols; ++col) {
        for (std::size_t lane = 0; lane < panel_width; ++lane) {
            out[col * step + lane] = stage[lane * staged_cols + col];
        }
    }
}

void pack_rows(const Selection& source, const Factor& out) {
    Stage stage{};
    for (std::size_t first = 0; first < source.count; first += panel_width) {
        for (std::size_t col = 0; col < source.cols; col += staged_cols) {
            const Selection part = source.columns_from(col, staged_cols);
            std::visit([&](const auto* data) { stage_rows(data, part, first, stage); }, part.data);
            double* target = out.lane(first) + col * out.depth_step;
            if (out.depth_step == panel_width) {
                transpose(stage, part.cols, target, std::integral_constant<std::size_t, panel_width>());
            } else {
                transpose(stage, part.cols, target, out.depth_step);
            }
        }
    }
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(PackingKernels, packing){.pack_columns = pack_columns, .pack_rows = pack_rows};

}  // namespace foldspan::kernels
