#pragma once

#include "base/matrix.hpp"
#include "metrics/split_outcome.hpp"
#include "resample/splitter.hpp"

namespace foldspan::metrics {

struct StudyInfo;

/// The splits on which an explained model is refitted.
struct RefitPlan {
    explicit RefitPlan(const StudyInfo& study);

    /// They are the first of the study's own. Otherwise they are repeated k-fold, over the rows before any test set.
    bool follows_plan = false;
    resample::PlanShape shape{};
    std::size_t units = 0;

    [[nodiscard]] std::size_t repeats() const { return shape.repeat_starts.size() - 1; }
    [[nodiscard]] std::size_t size() const { return shape.repeat_starts.back(); }
};

/// The parts of an explanation that get jackknife intervals, so far as it has them.
std::vector<Explanation::Estimates*> estimates_in(Explanation& explanation);
/// Their estimates end to end, and then `kept`.
std::vector<double> weights_in(Explanation& explanation);

/// Reduces the refits of one model as they arrive, so that none needs to be kept.
struct ExplanationSums {
    /// Starts from the outcome of the fit on all rows.
    ExplanationSums(const StudyInfo& study, SplitOutcome first);
    /// The next split of `plan`.
    void add(const StudyInfo& study, const SplitOutcome& outcome);

    RefitPlan plan;
    std::string failure;  ///< Of the fit on all rows, or else of the first refit that failed.
    std::vector<Explanation> whole;
    std::size_t refits = 0;
    std::size_t failed = 0;

    // For each of weights_in():
    std::vector<double> totals;
    std::vector<double> variances;  ///< The jackknife's, summed over `repeats`.
    double repeats = 0;
    double freedom = 0;

    /// For each band, the rises summed by unit: a row for each repeat, and a last one by the donor's unit.
    std::vector<Matrix> rises;
    Matrix counts;             ///< The weights of the terms of those sums.
    std::vector<Index> folds;  ///< For each repeat and unit, the fold that held it out.

private:
    void add_weights(std::span<const double> weights);
    void end_repeat(double planned_folds);
    void add_rises(const StudyInfo& study, const Refit& refit, std::size_t split);

    std::vector<double> centre_;
    Matrix deviations_;  ///< From the centre, within this repeat: their sums, and those of their squares.
    double folds_done_ = 0;
};

}  // namespace foldspan::metrics
