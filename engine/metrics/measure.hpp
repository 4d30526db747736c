#pragma once

#include "metrics/model_outcomes.hpp"

#include <optional>

namespace foldspan::metrics {

/// One number that is read from each record: a built-in metric, one class's part of one, or a caller's metric.
struct Measure {
    const MetricInfo* info = nullptr;    ///< Null for a caller's metric.
    std::optional<std::size_t> label{};  ///< The class, for its own precision, recall, F1 or specificity.
    std::size_t custom = 0;              ///< Which of the caller's metrics.
    std::string_view name{};
    Better better = Better::higher;

    [[nodiscard]] bool is(MetricId id) const { return info != nullptr && info->id == id; }
    [[nodiscard]] bool needs(Needs what) const { return info != nullptr && info->needs == what; }
    [[nodiscard]] bool of_labels() const { return needs(Needs::labels) || needs(Needs::two_labels); }
    /// Whether pooled records give its value; if not, it is averaged over splits.
    [[nodiscard]] bool pools() const { return info != nullptr && !needs_all_rows(*info); }

    /// NaN where it is undefined, and for a failed fit.
    [[nodiscard]] double value(const RecordFormat& format, std::span<const double> record) const;
    [[nodiscard]] std::vector<double> values(const RecordFormat& format, const RecordList& records) const {
        return mapped(records.size(), [&](std::size_t split) { return value(format, records[split]); });
    }
    /// The measure in which means and variances are taken: MSE for RMSE, else this one.
    [[nodiscard]] Measure working() const;
    /// The way back from a value of working().
    [[nodiscard]] double from_working(double value) const;
};

Measure measure_of(MetricId id, std::optional<std::size_t> label = {});

/// The built-in metrics that a model's result lists, then the caller's. They borrow names from `study`.
std::vector<Measure> measures_of(const StudyInfo& study, Output output);

/// False where Statistics::only leaves no metric that needs_all_rows().
bool wants_rankings(const Statistics& statistics);
/// Whether it needs the sums of needs_costly_sums().
bool wants_costly_sums(const Statistics& statistics);

/// The metric that comparisons and permutation tests use. Its name must have been resolved.
Measure main_measure(const StudyInfo& study);

}  // namespace foldspan::metrics
