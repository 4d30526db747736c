#pragma once

#include "metrics/record.hpp"
#include "metrics/split_outcome.hpp"

namespace foldspan::metrics {

/// The value, or the winning class's index, in each row of a model's outputs.
std::vector<double> predicted_from(Rows outputs, Output output);

/// Adds RecordFormat::last_sum() to the records of release 0.1, which are one short of `width`. It is undefined where
/// the predictions were not stored.
void upgrade_records(SplitOutcome& outcome, const Labels& labels, const RecordFormat& format, std::size_t width);

/// Reduces the predictions of a split to its record. Safe from many threads.
class Scorer {
public:
    /// Borrows `labels` and `custom`. With `only`, work that this one metric does not need is skipped.
    Scorer(const Labels& labels, Output output, std::span<const Metric> custom, CpuLevel cpu,
           std::string_view only = {});

    /// Fills the record and the confusion cells from `outcome.held_out`. Where a prediction is not finite, or one of
    /// the caller's metrics throws, it sets the failure instead.
    void score(SplitOutcome& outcome) const;

private:
    std::span<const double> targets_;
    RecordFormat format_;
    std::span<const Metric> custom_;
    CpuLevel cpu_;
    std::string only_;
    bool ranks_ = true;
    bool sums_all_ = true;
};

}  // namespace foldspan::metrics
