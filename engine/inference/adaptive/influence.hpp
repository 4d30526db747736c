#pragma once

#include "inference/adaptive/unit_losses.hpp"
#include "inference/test_set/tested_rows.hpp"

namespace foldspan::inference {

/// Reads any built-in metric as a mean of unit losses, over the repeats whose predictions are kept.  No repeat may
/// test a unit twice. Safe from many threads.
class Influence {
public:
    /// Borrows both.
    Influence(const StudyInfo& study, const ModelOutcomes& outcomes);

    /// Each unit's influence on the working measure, which for a mean of losses is its loss. Their mean is 0, but for
    /// a metric that does not pool it is that of a repeat's predictions together. Empty for a caller's metric.
    [[nodiscard]] UnitLosses losses(const Measure& measure) const;

    [[nodiscard]] std::vector<Index> units_with_loss() const;

    /// The measure on all kept rows together. It must pool.
    [[nodiscard]] double pooled_score(const Measure& measure) const { return measure.value(format_, pooled_); }

    /// The working measure of each row's prediction averaged over the repeats. NaN without repeats, and for a caller's
    /// metric.
    [[nodiscard]] double averaged_score(const Measure& measure) const;

private:
    /// For each field of a record, the measure's derivative at the record of all kept rows.
    [[nodiscard]] std::vector<double> gradient(const Measure& measure) const;
    [[nodiscard]] std::vector<double> row_influences(const Scored& scored, std::span<const double> slopes) const;

    const StudyInfo& study_;
    RecordFormat format_;
    std::vector<std::span<const HeldOut>> repeats_;
    std::vector<Index> folds_;  ///< As in UnitLosses, but from 1, and 0 for a unit that was not predicted.
    double predicted_units_ = 0;
    std::vector<double> pooled_;
    std::vector<double> averaged_;
};

}  // namespace foldspan::inference
