#pragma once

#include "kernels/resamples.hpp"

#include <foldspan/random.hpp>

#include <vector>

namespace foldspan::inference {

/// How many batches of lanes hold this many resamples.
constexpr std::size_t batches_for(std::size_t resamples) {
    return (resamples + kernels::resample_lanes - 1) / kernels::resample_lanes;
}

/// How often each unit counts in one batch of resamples. It starts with every unit once in every lane.
class UnitCounts {
public:
    UnitCounts(std::size_t units, CpuLevel cpu);

    /// Draws as many units as there are in each lane. Resample i uses `random.fork(i)`, whatever its batch.
    void draw(const Random& random, std::size_t batch);
    /// Resample i leaves out the units whose part is i, and counts the others once.
    void leave_out(std::span<const Index> parts, std::size_t batch);
    /// Turns to the units that were not drawn, once each.
    void take_out_of_bag();

    [[nodiscard]] std::span<const kernels::LaneCounts> view() const { return counts_; }

private:
    CpuLevel cpu_;
    std::vector<kernels::LaneCounts> counts_;
    std::vector<std::uint8_t> planes_;
};

}  // namespace foldspan::inference
