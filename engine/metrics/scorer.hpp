#pragma once

#include "metrics/measure.hpp"
#include "metrics/ranking.hpp"
#include "metrics/split_outcome.hpp"

#include <foldspan/metric.hpp>

namespace foldspan::metrics {

/// The labels with the weights that scores take.
inline Labels scoring_labels(const Observations& observations) {
    Labels labels = observations.labels();
    labels.weights = observations.relative_weights;
    return labels;
}

/// Held-out predictions, which it borrows, beside the truth and the weights of their rows.
class ScoredRows : public Scored {
public:
    ScoredRows(const Labels& labels, const HeldOut& held_out, Output written);
    ScoredRows(const ScoredRows&) = delete;
    ScoredRows& operator=(const ScoredRows&) = delete;

private:
    std::vector<double> truth_;
    std::vector<double> weights_;
};

// For a metric that needs_all_rows().
double score_together(MetricId id, const Scored& scored, CpuLevel cpu);
/// It has no rows where the metric is undefined.
RowInfluence influence_together(MetricId id, const Scored& scored, CpuLevel cpu);

/// The caller's metrics, for a study whose rows have these places in the caller's data.
std::vector<Metric> on_places(std::vector<Metric> metrics, const std::vector<Index>& places);

/// A caller's metric; undefined where it throws.
double score_or_undefined(const Metric& metric, const Scored& scored);

/// The value, or the winning class's index, in each row of a model's outputs.
std::vector<double> predicted_from(Rows outputs, Output output);

/// As predicted_from(), for outputs that come straight from a model. An estimator with a threshold of its own marks the
/// class that it picks by negating the probabilities of all others; this undoes the marks.
std::vector<double> take_decisions(MutableRows outputs, Output output);

/// Adds the fields that an earlier release's records lack. They are undefined where the predictions were not stored.
void upgrade_records(SplitOutcome& outcome, const StudyInfo& study, const RecordFormat& format);

/// Reduces the predictions of a split to its record. Safe from many threads.
class Scorer {
public:
    /// Borrows `labels` and `custom`. With `only`, work that this one metric does not need is skipped.
    Scorer(const Labels& labels, Output output, std::span<const Metric> custom, CpuLevel cpu,
           std::string_view only = {});

    Scorer(const StudyInfo& study, Output output);

    /// Fills the record and the confusion cells from `outcome.held_out`. Where a prediction is not finite, it sets the
    /// failure instead. A caller's metric that throws is undefined, with a warning.
    void score(SplitOutcome& outcome) const;
    /// Whether a record holds nothing but what follows from its confusion cells.
    [[nodiscard]] bool only_counts() const {
        return !ranks_ && !sums_all_ && custom_.empty() && labels_.weights.empty();
    }

private:
    Labels labels_;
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

/// Some of the calibration_metrics. The intercept is that with the slope held at 1.
std::vector<RowInfluence> calibration_of(std::span<const MetricId> ids, const Scored& scored, CpuLevel cpu,
                                         bool with_rows = false);

}  // namespace foldspan::metrics
