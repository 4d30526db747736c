#include "kernels/resamples.hpp"

#include <xsimd/xsimd.hpp>

#include <cstring>

namespace foldspan::kernels {
namespace {

#if defined(__AVX2__)
using Batch = xsimd::batch<double, xsimd::fma3<xsimd::avx2>>;

/// Neither xsimd nor g++ finds these two instructions.
inline Batch widened(const std::uint8_t* counts) {
    std::int32_t bytes = 0;
    std::memcpy(&bytes, counts, sizeof(bytes));
    return _mm256_cvtepi32_pd(_mm_cvtepu8_epi32(_mm_cvtsi32_si128(bytes)));
}
#else
using Batch = xsimd::batch<double>;

inline Batch widened(const std::uint8_t* counts) { return Batch::load_unaligned(counts); }
#endif

constexpr std::size_t batches = resample_lanes / Batch::size;

/// One number for each lane, starting at 0.
struct Totals {
    Totals() { parts.fill(Batch(0.0)); }

    void add(const LaneCounts& counts, double weight) {
        for (std::size_t i = 0; i < batches; ++i) {
            parts[i] += widened(counts.data() + i * Batch::size) * weight;
        }
    }
    /// Adds the next `count` of `rows`, and moves past them.
    void add_next(const LaneCounts* counts, const UnitRows*& rows, std::size_t count) {
        for (const UnitRows* end = rows + count; rows != end; ++rows) {
            add(counts[rows->unit], rows->weight);
        }
    }

    [[nodiscard]] LaneSums sums() const {
        LaneSums lanes;
        for (std::size_t i = 0; i < batches; ++i) {
            parts[i].store_unaligned(lanes.data() + i * Batch::size);
        }
        return lanes;
    }

    std::array<Batch, batches> parts;
};

void interleave(const std::uint8_t* __restrict planes, std::size_t units, LaneCounts* __restrict counts) {
    for (std::size_t unit = 0; unit < units; ++unit) {
        for (std::size_t lane = 0; lane < resample_lanes; ++lane) {
            counts[unit][lane] = planes[lane * units + unit];
        }
    }
}

LaneSums weighted_sum(const LaneCounts* counts, const double* values, std::size_t units) {
    Totals totals;
    for (std::size_t unit = 0; unit < units; ++unit) {
        totals.add(counts[unit], values[unit]);
    }
    return totals.sums();
}

LaneSums drawn_rows(const LaneCounts* counts, const UnitRows* entries, std::size_t entry_count) {
    Totals totals;
    totals.add_next(counts, entries, entry_count);
    return totals.sums();
}

RankSums rank_sums(const LaneCounts* counts, const UnitRows* rows, const RankStep* steps, std::size_t step_count) {
    Totals lost_halves;
    Totals precision;
    Totals negatives;
    Totals positives;
    for (const RankStep* step = steps; step != steps + step_count; ++step) {
        negatives.add_next(counts, rows, step->above);
        const Totals above = negatives;
        negatives.add_next(counts, rows, step->tied);
        Totals here;
        here.add_next(counts, rows, step->positives);
        for (std::size_t i = 0; i < batches; ++i) {
            positives.parts[i] += here.parts[i];
            const Batch predicted = xsimd::max(positives.parts[i] + negatives.parts[i], Batch(1e-300));
            lost_halves.parts[i] += here.parts[i] * (above.parts[i] + negatives.parts[i]);
            precision.parts[i] += here.parts[i] * positives.parts[i] / predicted;
        }
    }
    return {lost_halves.sums(), precision.sums()};
}

}  // namespace

FOLDSPAN_KERNEL_TABLE(ResampleKernels, resamples){interleave, weighted_sum, drawn_rows, rank_sums};

}  // namespace foldspan::kernels
