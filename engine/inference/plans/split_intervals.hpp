#pragma once

#include "inference/adaptive/influence.hpp"
#include "inference/metric_scale.hpp"
#include "inference/vocabulary.hpp"
#include "metrics/score_cube.hpp"

namespace foldspan::inference {

/// Gives a model's estimates the interval that the study's statistics name, for a plan of several splits. Safe
/// from many threads.
class SplitIntervals {
public:
    /// Borrows both.
    SplitIntervals(const StudyInfo& study, const ModelOutcomes& outcomes);

    /// Fills the ends and the method of an estimate that is defined, and may add to its note. Where the chosen method
    /// cannot serve the measure, the plan's default does. Only `nested-cv` replaces the estimate itself.
    void add(const Measure& measure, const metrics::ReducedScores& scores, Estimate& estimate) const;

private:
    [[nodiscard]] Interval adaptive(const Measure& measure, const metrics::ReducedScores& scores) const;
    [[nodiscard]] Interval nested(const Measure& measure, Estimate& estimate) const;
    [[nodiscard]] Interval blocks(const Measure& measure, const metrics::ReducedScores& scores) const;
    [[nodiscard]] Interval around_split_mean(const Measure& measure, const metrics::ReducedScores& scores,
                                             Estimate& estimate) const;

    const StudyInfo& study_;
    const ModelOutcomes& outcomes_;
    EffectiveUnits units_;
    double freedom_;
    std::optional<Influence> influence_;  ///< Where the plan partitions the units.
    double unit_worth_ = 1;
};

}  // namespace foldspan::inference
