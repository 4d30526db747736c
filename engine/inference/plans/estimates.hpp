#pragma once

#include "inference/adaptive/influence.hpp"
#include "inference/adaptive/rule.hpp"
#include "inference/vocabulary.hpp"

#include <memory>
#include <mutex>

namespace foldspan::inference {

/// Gives a model's estimates the interval that the study's statistics name, for a plan of several splits. Safe
/// from many threads.
class SplitIntervals {
public:
    /// Borrows both.
    SplitIntervals(const StudyInfo& study, const ModelOutcomes& outcomes);

    /// Fills the ends and the method of an estimate that is defined, and may add to its note. Where the chosen method
    /// cannot serve the measure, another that suits the plan does. Only `nested-cv` replaces the estimate itself.
    void add(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const;

private:
    [[nodiscard]] Interval by_method(const Measure& measure, const ReducedScores& scores, Estimate& estimate) const;
    [[nodiscard]] Spread measured_spread(const Measure& measure, const ReducedScores& scores) const;
    [[nodiscard]] double hoped_score(const Measure& measure, const Scale& scale, double centre) const;
    [[nodiscard]] Interval adaptive(const Measure& measure, const ReducedScores& scores) const;
    [[nodiscard]] Interval on_added_folds(const Measure& measure, const ReducedScores& scores,
                                          Estimate& estimate) const;
    [[nodiscard]] Interval nested(const Measure& measure, Estimate& estimate) const;
    [[nodiscard]] Interval blocks(const Measure& measure, const ReducedScores& scores) const;
    [[nodiscard]] Interval around_split_mean(const Measure& measure, const ReducedScores& scores,
                                             Estimate& estimate) const;

    const StudyInfo& study_;
    const ModelOutcomes& outcomes_;
    EffectiveUnits units_;
    double freedom_;
    std::optional<Influence> influence_;  ///< Where the method needs each unit's losses.
    double unit_worth_ = 1;
    mutable std::once_flag drawn_;
    mutable std::optional<LossResamples> resamples_;  ///< Drawn for the first loss.
    std::optional<StudyInfo> added_study_;
    std::unique_ptr<const SplitIntervals> added_;
};

struct Point632 {
    double plain = undefined;
    double plus = undefined;
};

/// Efron and Tibshirani's estimates from three losses: on the training rows, out of the bag, and with every
/// prediction set against every truth.
Point632 point632(double apparent, double out_of_bag, double no_information);

/// From the kept replicates and the fit on all rows. Undefined without that fit, and for a measure that is not a mean
/// of row losses, its root or its complement.
Point632 point632(const StudyInfo& study, const ModelOutcomes& outcomes, const Measure& measure);

/// Harrell's: how much better the replicates score on their own draws than on all rows.
double optimism(const ModelOutcomes& outcomes, const Measure& measure);

/// Whether the fits all but reproduce their own rows. Two thirds of all rows are among those, so optimism() is too
/// small.
bool interpolates(const ModelOutcomes& outcomes);

/// What the study's test needs of a model's units, made once however many others it is compared with.
UnitLosses losses_to_compare(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Borrowed.
struct Contestant {
    const ModelOutcomes& outcomes;
    const UnitLosses& losses;
};

/// Compares two models on the main metric, over the splits where neither failed. Fills all but `p_adjusted`.
Comparison compare_on_splits(const StudyInfo& study, const Contestant& a, const Contestant& b);

}  // namespace foldspan::inference
