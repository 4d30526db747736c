#pragma once

#include "inference/metric_scale.hpp"

namespace foldspan::inference {

/// The held-out predictions of some splits, end to end, beside the truth.
struct TestedRows {
    /// Units are numbered as they first appear here, so that rows which were never tested change no draw.
    TestedRows(const Observations& observations, Output output, std::span<const HeldOut> splits);

    [[nodiscard]] std::size_t size() const { return truth.size(); }
    [[nodiscard]] Scored scored() const;
    /// Exact counts: a class has the units with a row of it.
    [[nodiscard]] EffectiveUnits effective_units() const;

    RecordFormat format;
    std::vector<double> truth;
    std::vector<double> predicted;
    std::vector<double> outputs;   ///< Empty where they are the predictions.
    std::vector<Index> data_rows;  ///< As in Scored::rows.
    std::vector<double> weights;
    std::vector<Index> units;
    std::size_t unit_count = 0;
};

/// The rows of one split, which must be kept and must not have failed.
TestedRows tested_rows(const StudyInfo& study, const ModelOutcomes& outcomes, std::size_t split = 0);

/// For each row of the data, over the kept splits and times its weight.
struct RowLosses {
    std::vector<double> sums;
    std::vector<double> tests;
};

/// The metric must have a metrics::row_loss().
RowLosses row_losses(const Observations& data, const ModelOutcomes& outcomes, MetricId id);

}  // namespace foldspan::inference
