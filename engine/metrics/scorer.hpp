#pragma once

#include "metrics/record.hpp"
#include "metrics/split_outcome.hpp"

namespace foldspan::metrics {

/// The value, or the winning class's index, in each row of a model's outputs.
std::vector<double> predicted_from(Rows outputs, Output output);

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
    [[nodiscard]] bool wanted(Needs needs) const { return only_.empty() || only_needs_ == needs; }

    std::span<const double> targets_;
    RecordFormat format_;
    std::span<const Metric> custom_;
    CpuLevel cpu_;
    std::string only_;
    Needs only_needs_ = Needs::labels;
};

}  // namespace foldspan::metrics
