#pragma once

#include "kernels/levels.hpp"

#include <foldspan/matrix.hpp>

#include <array>

namespace foldspan::kernels {

/// Resamples of fixed predictions are scored this many at a time, one in each vector lane.
inline constexpr std::size_t resample_lanes = 16;

/// How often one unit was drawn in each lane. A count above 255 has a chance below 1 / 255!.
using LaneCounts = std::array<std::uint8_t, resample_lanes>;
using LaneSums = std::array<double, resample_lanes>;

/// Some rows of one unit.
struct UnitRows {
    Index unit = 0;
    double weight = 0;
};

/// The rows down to and including the next score that a positive row has. They follow each other in this order.
struct RankStep {
    Index above = 0;  ///< Negative rows with a higher score.
    Index tied = 0;   ///< Negative rows with this score.
    Index positives = 0;
};

struct RankSums {
    LaneSums lost_halves{};  ///< Twice the pairs with the negative row on top, plus the tied ones.
    LaneSums precision{};    ///< Over the positive rows, of the precision at their score.
};

struct ResampleKernels {
    /// From one array of `units` counts for each lane, end to end.
    void (*interleave)(const std::uint8_t* planes, std::size_t units, LaneCounts* counts);
    /// The sum over units of count x value.
    LaneSums (*weighted_sum)(const LaneCounts* counts, const double* values, std::size_t units);
    /// The sum over entries of count x weight.
    LaneSums (*drawn_rows)(const LaneCounts* counts, const UnitRows* entries, std::size_t entry_count);
    /// `rows` has an entry for each row of each step.
    RankSums (*rank_sums)(const LaneCounts* counts, const UnitRows* rows, const RankStep* steps,
                          std::size_t step_count);
};

FOLDSPAN_KERNEL_CHOOSER(ResampleKernels, resamples)

}  // namespace foldspan::kernels
