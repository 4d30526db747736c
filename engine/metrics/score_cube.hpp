#pragma once

#include "metrics/measure.hpp"

#include <cmath>

namespace foldspan::metrics {

/// Of the values that are not NaN.
inline kernels::Moments moments_of(std::span<const double> values, CpuLevel cpu = CpuLevel::baseline) {
    return kernels::reducers_kernels(cpu).moments(values.data(), values.size());
}

inline double mean_of(const kernels::Moments& moments) { return moments.count > 0 ? moments.mean : undefined; }
inline double mean_of(std::span<const double> values) { return mean_of(moments_of(values)); }

inline double variance_of(const kernels::Moments& moments) {
    return moments.count > 1 ? moments.squares / (moments.count - 1) : undefined;
}

inline double variance_of_mean(const kernels::Moments& moments) { return variance_of(moments) / moments.count; }

/// What is left of one measure's scores. Undefined ones are skipped throughout.
struct ReducedScores {
    std::vector<double> per_split;
    kernels::Moments splits;  ///< Of `per_split`. All below is in the working measure.
    kernels::Moments repeats;
    double jackknife_variance = undefined;  ///< Of a repeat's score, by leaving out folds; the mean over repeats.
    double folds = 0;                       ///< How many of a repeat's folds that rests on, on average.
    bool pooled = false;                    ///< The estimate is the mean of `repeats`, not of `splits`.

    /// In the working measure if `pooled`.
    [[nodiscard]] double centre() const { return mean_of(pooled ? repeats : splits); }
    [[nodiscard]] double estimate(const Measure& measure) const {
        return pooled ? measure.from_working(centre()) : centre();
    }

    /// The standard error of centre() on these data; NaN with one repeat.
    [[nodiscard]] double monte_carlo_error() const { return std::sqrt(variance_of_mean(repeats)); }
};

/// How many measures to reduce in one call, so that its memory stays bounded.
std::size_t measures_per_pass(const resample::PlanShape& plan);

/// Lays a model's scores out by measure, repeat and fold, some repeats at a time, and reduces them.
std::vector<ReducedScores> reduce_scores(const StudyInfo& study, const ModelOutcomes& outcomes,
                                         std::span<const Measure> measures);

struct PairedScores {
    ReducedScores a;
    ReducedScores b;
    ReducedScores difference;
};

/// Two models on the splits where neither failed.
PairedScores reduce_pair(const StudyInfo& study, const ModelOutcomes& a, const ModelOutcomes& b,
                         const Measure& measure);

}  // namespace foldspan::metrics
