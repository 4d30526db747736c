#pragma once

#include "kernels/reducers.hpp"
#include "metrics/measure.hpp"
#include "metrics/record.hpp"
#include "metrics/split_outcome.hpp"

#include <foldspan/metric.hpp>

namespace foldspan::metrics {

/// Borrows the first two.
Scored scored_of(const HeldOut& held_out, std::span<const double> truth, const RecordFormat& format);

/// Those that are ranked against the rest: the positive one of two, else all.
inline auto ranked_classes(std::size_t classes, std::size_t positive) {
    return classes == 2 ? std::views::iota(positive, positive + 1) : std::views::iota(std::size_t{0}, classes);
}

/// AUC and average precision: of the positive class where there are two, else the mean over the classes present,
/// each against the rest. Both are NaN for rows of one class, and for outputs without a column for each class.
kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu);

/// A caller's metric; undefined where it throws.
double score_or_undefined(const Metric& metric, const Scored& scored);

/// The value, or the winning class's index, in each row of a model's outputs.
std::vector<double> predicted_from(Rows outputs, Output output);

/// As predicted_from(), for outputs that come straight from a model. An estimator with a threshold of its own marks the
/// class that it picks by negating the probabilities of all others; this undoes the marks.
std::vector<double> take_decisions(MutableRows outputs, Output output);

/// Adds RecordFormat::last_sum() to the records of release 0.1, which are one short of `width`. It is undefined where
/// the predictions were not stored.
void upgrade_records(SplitOutcome& outcome, const Labels& labels, const RecordFormat& format, std::size_t width);

/// Reduces the predictions of a split to its record. Safe from many threads.
class Scorer {
public:
    /// Borrows `labels` and `custom`. With `only`, work that this one metric does not need is skipped.
    Scorer(const Labels& labels, Output output, std::span<const Metric> custom, CpuLevel cpu,
           std::string_view only = {});

    Scorer(const Labels& labels, Output output, const StudyInfo& study);

    /// Fills the record and the confusion cells from `outcome.held_out`. Where a prediction is not finite, it sets the
    /// failure instead. A caller's metric that throws is undefined, with a warning.
    void score(SplitOutcome& outcome) const;
    /// Whether a record holds nothing but what follows from its confusion cells.
    [[nodiscard]] bool only_counts() const { return !ranks_ && !sums_all_ && custom_.empty(); }

private:
    std::span<const double> targets_;
    RecordFormat format_;
    std::span<const Metric> custom_;
    CpuLevel cpu_;
    std::string only_;
    bool ranks_ = true;
    bool sums_all_ = true;
};

inline constexpr std::size_t fewest_rows_to_rank = 5;

/// Whether the folds are too small for AUC and average precision, so that a repeat's predictions are ranked together.
bool pools_rankings(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Whether each repeat divides the rows into folds of fewer than that many.
bool has_tiny_folds(const StudyInfo& study);

}  // namespace foldspan::metrics
