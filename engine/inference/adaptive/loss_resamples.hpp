#pragma once

#include "inference/adaptive/unit_losses.hpp"
#include "inference/test_set/resample_scorer.hpp"

namespace foldspan::inference {

/// What a skewed loss does to the worse end of its interval.
struct WorseEnd {
    double quantile = 0;  ///< In place of Student's, where it is larger.
    double reach = 0;     ///< How much worse than the mean the worst unit is.
};

/// Bootstrap resamples of the units' mean losses, drawn once for all measures, models and targets.
/// Safe from many threads.
class LossResamples {
public:
    LossResamples(std::size_t units, std::uint64_t seed, CpuLevel cpu);

    /// By the studentised bootstrap. A sample that lacks the rare large losses has a low mean and a low variance at
    /// once.
    /// The resamples must be of as many units as have a loss.
    [[nodiscard]] WorseEnd worse_end(const UnitLosses& losses, Better better, double level) const;

    /// For each resample, how far its sum of losses lies from that of all units.
    [[nodiscard]] std::vector<double> deviations(const UnitLosses& losses) const;

private:
    [[nodiscard]] std::vector<double> bunched(std::span<const double> values) const;
    [[nodiscard]] std::vector<double> sums(std::span<const double> values) const;

    std::size_t bunches_;
    CpuLevel cpu_;
    std::shared_ptr<const std::vector<kernels::LaneCounts>> counts_;  ///< [batch][bunch]
};

}  // namespace foldspan::inference
