#pragma once

#include "inference/adaptive/unit_losses.hpp"
#include "inference/metric_scale.hpp"
#include "inference/plans/variances.hpp"

// This project's own rule for cross-validation. docs/methods.md states it, and docs/calibration.md measures it.
namespace foldspan::inference {

/// What the rule knows of one estimate, or of the difference of two.
struct Spread {
    LossVariance losses{};
    double folds = 0;  ///< In a repeat.
    double freedom = undefined;
    /// The variance between the repeats' scores; NaN with one repeat.
    double between_repeats = undefined;
    /// For a mean of the folds' own scores: the noise that it has beyond that of a pooled score.
    double fold_noise = 0;
    /// For splits that are drawn one by one: the variance that comes from which units they happened to test.
    double draw_noise = 0;
    WorseEnd worse_end{};
};

/// From unit losses, or from the folds' scores alone if there are none. `freedom` is that of the units.
Spread spread_of(const UnitLosses& losses, const ReducedScores& scores, double freedom, CpuLevel cpu);

Uncertainty score_uncertainty(const Spread& spread);

/// The score of each row's prediction averaged over the repeats.
struct AveragedScore {
    double score = undefined;
    Better better = Better::higher;
};

/// Each fit lacks a fold, and averaged predictions lack none. Where they score better, the interval's better end is
/// put around their score. Its worse end follows Spread::worse_end.
Interval adaptive_interval(const Scale& scale, const Spread& spread, double estimate, AveragedScore averaged,
                           double level);

/// How many trials a unit is worth to a share: 1 for a group of copies, and its rows if they err independently.
double unit_worth(double share, const LossVariance& losses, double rows);

/// Of the difference between two methods.
Uncertainty difference_uncertainty(const Spread& spread, Task task);

inline constexpr std::string_view assumed_covariance_note =
    "without repeats of k-fold, how much the fits vary is assumed and not measured";

}  // namespace foldspan::inference
