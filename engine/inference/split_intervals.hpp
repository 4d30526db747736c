#pragma once

#include "inference/scale.hpp"
#include "metrics/score_cube.hpp"

namespace foldspan {

/// Gives a model's estimates the interval that the subject's statistics name, for a plan of several splits.
class SplitIntervals {
public:
    /// Borrows both.
    SplitIntervals(const Subject& subject, const Evidence& evidence);

    /// Fills the ends and the method of an estimate that is defined, and may add to its note. Where the chosen method
    /// cannot serve the measure, the plan's default does. Only `nested-cv` replaces the estimate itself.
    void add(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const;

private:
    [[nodiscard]] Interval adaptive(const Measure& measure, const ReducedScores& scores) const;
    [[nodiscard]] Interval nested(const Measure& measure, Estimate& estimate) const;
    [[nodiscard]] Interval blocks(const Measure& measure, const ReducedScores& scores) const;
    [[nodiscard]] Interval around_split_mean(const Measure& measure, const ReducedScores& scores,
                                             Estimate& estimate) const;

    const Subject& subject_;
    const Evidence& evidence_;
    EffectiveUnits units_;
};

}  // namespace foldspan
