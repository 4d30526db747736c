#pragma once

#include "kernels/reducers.hpp"
#include "metrics/catalogue.hpp"

#include <array>
#include <optional>

namespace foldspan::metrics {

/// Where things lie in a record. Journals store records, so these places never change.
namespace field {

inline constexpr std::size_t rows = 0;  ///< Their weight; 0 in the record of no rows, which is all zeros.

// For classes. The two areas are scores, not sums, and do not pool.
inline constexpr std::size_t log_loss = 1;
inline constexpr std::size_t brier = 2;
inline constexpr std::size_t auc = 3;
inline constexpr std::size_t average_precision = 4;
inline constexpr std::size_t squared_log_loss = 5;
inline constexpr std::size_t squared_brier = 6;
constexpr std::size_t hits(std::size_t label) { return 7 + 3 * label; }
constexpr std::size_t actual(std::size_t label) { return hits(label) + 1; }
constexpr std::size_t predicted(std::size_t label) { return hits(label) + 2; }
// Only outputs with sets have these three.
constexpr std::size_t in_set(std::size_t classes) { return hits(classes); }
constexpr std::size_t set_size(std::size_t classes) { return hits(classes) + 1; }
constexpr std::size_t squared_set_size(std::size_t classes) { return hits(classes) + 2; }

// For values: the targets' Moments, the ErrorSums, then three sums that only Output::quantiles has.
inline constexpr std::size_t target_mean = 1;
inline constexpr std::size_t target_squares = 2;
inline constexpr std::size_t error = 3;
inline constexpr std::size_t absolute = 4;
inline constexpr std::size_t squared = 5;
inline constexpr std::size_t relative = 6;
inline constexpr std::size_t absolute_relative = 7;
inline constexpr std::size_t squared_relative = 8;
inline constexpr std::size_t fourth_power = 9;
inline constexpr std::size_t covered = 10;
inline constexpr std::size_t interval_width = 11;
inline constexpr std::size_t squared_width = 12;

}  // namespace field

struct ConfusionCell {
    Index truth = 0;
    Index predicted = 0;
    Index count = 0;
};

/// Those that are not 0, of a row-major table of all pairs of classes.
std::vector<ConfusionCell> cells_of(std::span<const Index> table, std::size_t classes);
/// Adds rows of this total weight, which have the same class and the same prediction.
void add_cell(std::span<double> record, std::size_t actual, std::size_t predicted, double weight);

using RowTerm = double (*)(const Scored& scored, std::size_t row);

/// The loss whose mean over rows a metric is; null if it is no such mean.
RowTerm row_loss(MetricId id);

/// A field that is the sum of a term over the rows.
struct RowSum {
    std::size_t field;
    RowTerm term;
    std::optional<std::size_t> squares{};  ///< The field that sums the term's square, where output_sums() has one.
};

/// Those of a prediction's error. RecordFormat::fill() takes these from a vectorised kernel.
std::span<const RowSum> error_sums();

/// Each value counts as its weight does. Without `weights`, all count once.
kernels::Moments weighted_moments(std::span<const double> values, std::span<const double> weights,
                                  CpuLevel cpu = CpuLevel::baseline);

/// The moments of two sets together, by Chan's rule.
kernels::Moments merged(const kernels::Moments& a, const kernels::Moments& b);

inline constexpr std::array calibration_metrics{MetricId::calibration_slope, MetricId::calibration_intercept,
                                                MetricId::observed_expected};

/// Makes and reads records: the few sums over rows from which every built-in metric follows.
struct RecordFormat {
    std::size_t classes = 0;  ///< 0 for regression.
    std::size_t positive = 0;
    Output output = Output::values;

    /// A split's record goes on from here with one score for each of the caller's own metrics.
    [[nodiscard]] std::size_t width() const;

    /// The last sum, which release 0.1 lacked. For values it sums each error times its target. For classes it sums
    /// the squared distances of the scores from 0 and 1.
    [[nodiscard]] RowSum last_sum() const;

    /// Whether it is a risk model's. The calibration metrics then follow last_sum(), as scores that do not pool.
    [[nodiscard]] bool has_risks() const { return classes == 2 && has_probabilities(output); }
    [[nodiscard]] std::size_t calibration_field(MetricId id) const {
        return last_sum().field + 1 + static_cast<std::size_t>(id) - static_cast<std::size_t>(calibration_metrics[0]);
    }
    /// The coverage and size of intervals or sets. With `costly`, also the losses of probabilities and last_sum().
    [[nodiscard]] std::vector<RowSum> output_sums(bool costly = true) const;

    /// Overwrites `record` with the sums of the rows. Scores that do not pool become NaN; Scorer fills them. Without
    /// `costly`, so do the fields that output_sums() then leaves out. Returns the pairs of classes that occur.
    std::vector<ConfusionCell> fill(std::span<double> record, const Scored& scored, CpuLevel cpu,
                                    bool costly = true) const;

    /// Adds the rows of `other` to `record`. Scores that do not pool become NaN.
    void pool(std::span<double> record, std::span<const double> other) const;

    /// NaN where the metric is undefined. The metric must apply to this format.
    [[nodiscard]] double value(MetricId id, std::span<const double> record) const;
    /// The sample variance, over rows, of the number whose mean a `row_mean` metric is.
    [[nodiscard]] double row_variance(MetricId id, std::span<const double> record) const;
};

/// The precision, recall, F1 or specificity of one class against the rest; NaN where it is undefined.
double class_value(MetricId id, std::size_t label, std::span<const double> record);

/// Whether a row's class scores estimate 0 and 1, as those of PLS-DA do.
bool sums_to_one(std::span<const double> scores);

}  // namespace foldspan::metrics
