#pragma once

#include "base/matrix.hpp"
#include "inference/test_set/resample_scorer.hpp"

#include <foldspan/cpu.hpp>
#include <foldspan/result.hpp>

namespace foldspan::inference {

/// Each unit's held-out loss in each repeat of a cross-validation. Adding a constant to all changes nothing.
struct UnitLosses {
    UnitLosses() = default;
    /// All are missing at first.
    UnitLosses(std::size_t repeats, std::size_t units);

    Matrix values;             ///< [repeat][unit]; NaN where the unit was not predicted.
    std::vector<Index> folds;  ///< [repeat][unit]: the fold that held the unit out, counted within its repeat.
};

/// Where both have a loss. They must come from the same folds.
UnitLosses operator-(UnitLosses a, const UnitLosses& b);

/// For each unit, over the repeats that predicted it.
struct UnitMeans {
    std::vector<double> counts;
    std::vector<double> means;  ///< NaN without any.
};

UnitMeans unit_means(const UnitLosses& losses);

/// The parts of the variance of the mean loss. docs/methods.md states them.
struct LossVariance {
    double mean = undefined;
    double units = 0;  ///< Those with a loss.
    /// V0: the variance that the mean would have if the units were independent.
    double independent = undefined;
    /// What `independent` is for one repeat alone.
    double one_repeat = undefined;
    /// C: between two units that one fit held out together. NaN without two repeats of folds of two units or more.
    double covariance = undefined;
};

LossVariance measure_variance(const UnitLosses& losses, CpuLevel cpu);

/// The mean over folds of the variance that a fold's mean loss has through its own units.
double mean_fold_noise(const UnitLosses& losses);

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
