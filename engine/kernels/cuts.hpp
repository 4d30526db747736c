#pragma once

#include "kernels/levels.hpp"

#include <foldspan/matrix.hpp>

#include <array>
#include <stop_token>

namespace foldspan::kernels {

/// A training row as one tree sees it.
struct TreeSample {
    double target = 0;  ///< For trees that fit values.
    double weight = 0;
    Index row = 0;
    Index label = 0;  ///< For trees that fit classes, whose weights are whole numbers.
};

/// The most bins of a variable, that of missing values included.
constexpr std::size_t bin_count = 256;

/// Up to this many classes in a node, several columns are scanned at once.
constexpr std::size_t most_channels = 16;

/// The samples of one node, whose best cut is wanted.
struct CutSearch {
    const std::uint16_t* narrow_ranks = nullptr;  ///< Column after column, unless `wide_ranks` is set.
    const std::uint32_t* wide_ranks = nullptr;
    std::size_t rows = 0;                ///< The length of a column.
    const std::uint8_t* bins = nullptr;  ///< If set, these stand for the ranks, row after row.
    std::size_t row_bytes = 0;

    const TreeSample* samples = nullptr;
    std::size_t size = 0;
    std::size_t min_leaf = 1;  ///< At most size / 2.
    double weight = 0;         ///< Of all samples.

    /// For each sample, `width` numbers: its weight, then its weighted deviations from the node's mean. Classes are
    /// 0/1 columns, of which the last is left out. The width is even; 0 asks for a scan by `class_weights`.
    const double* channels = nullptr;
    std::size_t width = 0;
    const double* class_weights = nullptr;
    double* class_scratch = nullptr;
    std::size_t classes = 0;  ///< The length of those two.

    void* keys = nullptr;  ///< cut_key_bytes(size) of scratch, aligned to 64.
    const std::stop_token* stop = nullptr;
};

constexpr std::size_t cut_key_bytes(std::size_t samples) { return (samples + 16) * 32; }

struct Cut {
    double gain = -1;  ///< Comparable within one node.
    Index column = 0;
    Index left = 0;   ///< The number of samples below the cut; 0 if there is no cut.
    Index below = 0;  ///< The samples next to the cut, by their place in the node.
    Index above = 0;
};

/// Gains that agree to this share are ties, which the cut tried first wins: rounding must not choose between them.
constexpr double cut_tie = 1e-12;

inline bool beats(double gain, const Cut& earlier) { return gain > earlier.gain * (1 + cut_tie) && gain >= 0; }

/// Sums over rows as whole numbers, which no order of adding can change: that of their slopes, then that of their
/// curvatures with their count in the lowest bits. Each part stays below 2^51.
using BinSums [[gnu::vector_size(16)]] = std::int64_t;

/// So many variables share a histogram, which fills the first-level cache.
constexpr std::size_t histogram_width = 8;

struct alignas(64) Histogram {
    std::array<std::array<BinSums, histogram_width>, bin_count> bins;
};

/// The search for a node's best cut between the bins of each variable of a histogram, in the units of its sums.
struct BinScan {
    BinSums total{};
    int count_bits = 0;
    double least_count = 1;  ///< On each side.
    double least_curvature = 0;
    std::array<double, histogram_width> l2{};

    /// For each variable, what the best cut gains by both sides' Newton steps, and its last bin on the left.
    std::array<double, histogram_width> gains{};
    std::array<double, histogram_width> cuts{};
};

inline constexpr std::size_t sorting_lanes = 4;

struct CutKernels {
    /// The best of all cuts of `count` columns. After a stop request it means nothing.
    Cut (*search)(const CutSearch& node, const Index* columns, std::size_t count);
    /// search() takes columns in groups of this size, and keeps a group's best cut if that beats() the best so far.
    std::size_t (*group_size)(const CutSearch& node);
    /// For the first `lanes` variables, takes the bins from `first` to `end` in turn to the left side. The others stay
    /// on the right.
    void (*scan_bins)(const Histogram& histogram, std::size_t lanes, std::size_t first, std::size_t end, BinScan& scan);
    /// The search's sort, for a matrix with `sorting_lanes` columns, which is aligned, and has a multiple of 8 rows.
    void (*sort_columns)(double* values, std::size_t rows);
};

FOLDSPAN_KERNEL_CHOOSER(CutKernels, cut)

}  // namespace foldspan::kernels
