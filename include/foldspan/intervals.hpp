#pragma once

#include <foldspan/result.hpp>

// Intervals and tests for a resampling loop of the caller's own. Each function picks the method that evaluate() would,
// names it in its result, and throws Error for input that contradicts itself.
namespace foldspan {

/// One model's score on each split.
struct SplitScores {
    std::vector<double> scores{};  ///< One repeat's folds, then the next; NaN for a fit that failed.
    /// kfold, leave_one_out, holdout, bootstrap or forward.
    PlanKind plan = PlanKind::kfold;
    std::size_t units = 0;          ///< The independent samples in the data: groups, or else rows.
    std::size_t folds = 0;          ///< For k-fold: in each repeat.
    double test_share = undefined;  ///< For the holdout.
    bool are_shares = false;        ///< They lie in [0, 1] as accuracy does, and so does the interval.
};

/// The mean of the scores, with its interval.
FOLDSPAN_API Estimate score_interval(const SplitScores& scores, double level = 0.95);

/// a - b, on the splits where both have a score. Both must come from the same splits.
FOLDSPAN_API Comparison score_difference(const SplitScores& a, const SplitScores& b, double level = 0.95);

/// One model's held-out losses in repeated k-fold cross-validation. Each list has an entry for each prediction. These
/// give better intervals than the folds' scores, because they show how the units vary.
struct HeldOutLosses {
    /// Such as squared errors. If all are 0 or 1, they count as errors of a classifier.
    std::vector<double> losses{};
    std::vector<Index> units{};  ///< Any numbers. The rows of a group share one, and a repeat puts them in one fold.
    std::vector<Index> folds{};
    std::vector<Index> repeats{};  ///< May be empty for one repeat.
    /// The mean loss of each row's prediction averaged over the repeats, if known. The interval then allows for each
    /// fit having lacked a fold.
    double averaged_loss = undefined;
};

/// The mean loss, with its `adaptive` interval.
FOLDSPAN_API Estimate loss_interval(const HeldOutLosses& losses, double level = 0.95);

/// a - b, by the `adaptive` test. Both must list the same units, folds and repeats in the same order.
FOLDSPAN_API Comparison loss_difference(const HeldOutLosses& a, const HeldOutLosses& b, Task task, double level = 0.95);

}  // namespace foldspan
