#include "inference/test_set/unit_counts.hpp"

#include <algorithm>

namespace foldspan::inference {
namespace {

/// Lemire's unbiased draw, on both halves of each random word.
void draw_plane(Random random, std::uint8_t* counts, Index units) {
    const Index rejected = (0U - units) % units;
    const auto take = [&](std::uint64_t bits) {
        const std::uint64_t product = bits * units;
        if (static_cast<Index>(product) < rejected) [[unlikely]] {
            ++counts[random.below(units)];
        } else {
            ++counts[product >> 32U];
        }
    };
    for (Index pair = units / 2; pair > 0; --pair) {
        const std::uint64_t word = random.next();
        take(word >> 32U);
        take(word & 0xffffffffU);
    }
    if (units % 2 == 1) {
        ++counts[random.below(units)];
    }
}

constexpr kernels::LaneCounts once() {
    kernels::LaneCounts counts{};
    counts.fill(1);
    return counts;
}

}  // namespace

UnitCounts::UnitCounts(std::size_t units, CpuLevel cpu) : cpu_(cpu), counts_(units, once()) {}

void UnitCounts::draw(const Random& random, std::size_t batch) {
    // Drawing into one lane's own array keeps the scattered writes within a small cache.
    const std::size_t units = counts_.size();
    planes_.resize(units * kernels::resample_lanes);
    for (std::size_t lane = 0; lane < kernels::resample_lanes; ++lane) {
        std::uint8_t* plane = planes_.data() + lane * units;
        std::fill_n(plane, units, std::uint8_t{0});
        draw_plane(random.fork(batch * kernels::resample_lanes + lane), plane, static_cast<Index>(units));
    }
    kernels::resamples_kernels(cpu_).interleave(planes_.data(), units, counts_.data());
}

void UnitCounts::leave_out(std::span<const Index> parts, std::size_t batch) {
    for (std::size_t unit = 0; unit < counts_.size(); ++unit) {
        counts_[unit] = once();
        if (parts[unit] / kernels::resample_lanes == batch) {
            counts_[unit][parts[unit] % kernels::resample_lanes] = 0;
        }
    }
}

void UnitCounts::take_out_of_bag() {
    for (kernels::LaneCounts& lanes : counts_) {
        std::ranges::transform(lanes, lanes.begin(), [](std::uint8_t count) { return count == 0; });
    }
}

}  // namespace foldspan::inference
