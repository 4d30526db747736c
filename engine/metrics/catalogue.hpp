#pragma once

#include "metrics/outputs.hpp"

#include <foldspan/dataset.hpp>

#include <vector>

namespace foldspan::metrics {

/// The built-in metrics, in the order in which results list them. New ones go at the end.
enum class MetricId {
    accuracy,
    error_rate,
    balanced_accuracy,
    precision,
    recall,
    f1,
    specificity,
    fpr,
    fnr,
    precision_macro,
    recall_macro,
    f1_macro,
    f1_weighted,
    mcc,
    kappa,
    auc,
    average_precision,
    log_loss,
    brier,
    rmse,
    mae,
    mse,
    r2,
    bias,
    rpd,
    mape,
    mpe,
    relative_accuracy,
    pi_coverage,
    pi_width,
    set_coverage,
    set_size,
    q2,
    sep,
    slope,
    sensitivity,
    calibration_slope,
    calibration_intercept,
    observed_expected,
};

/// What a metric is made from.
enum class Needs {
    labels,
    two_labels,
    scores,
    probabilities,
    risks,  ///< Probabilities of two classes.
    values,
    quantiles,
    sets,
    residuals,  ///< Of values, or of class scores that sum to 1.
};

struct MetricInfo {
    MetricId id;
    std::string_view name;
    std::string_view phrase;  ///< As in the middle of a sentence in a paper.
    Better better;
    Needs needs;
    bool row_mean;                   ///< It is the mean of a number that each row has by itself.
    std::string_view why_undefined;  ///< What it means when rows give NaN.
    bool proportion = false;         ///< It is a number of rows over a number of rows, so binomial intervals serve it.
    int unit_power = 0;              ///< 1 if it is in the target's unit of measurement, and 2 if in its square.
};

/// Begins the name of the metric that Statistics::specificity adds. It is made from predictions, not from records.
inline constexpr std::string_view sensitivity_prefix = "sensitivity_at_";

/// The score to be near to; NaN where higher or lower is better.
double ideal_of(Better better);

/// The score turned so that larger is better.
double goodness(double score, Better better);

std::span<const MetricInfo> all_metrics();
const MetricInfo& metric_info(MetricId id);
/// Null if no built-in metric has this name.
const MetricInfo* find_metric(std::string_view name);

/// Null unless metric() made it.
const MetricInfo* built_in_of(const Metric& metric);

/// The metric for tuning and comparing where none is named.
const char* default_metric(Task task);

/// The built-in metric that a name such as "RMSECV" or "Q2" stands for. Any other name stays as it is.
std::string usual_name(std::string_view name);

/// Whether it is a function of all rows together, and not of sums that pool.
inline bool needs_all_rows(const MetricInfo& info) { return info.needs == Needs::scores || info.needs == Needs::risks; }

/// Whether the metric rests on one of the sums that a record may leave out; see RecordFormat::output_sums().
bool needs_costly_sums(const MetricInfo& info);

/// The metrics that a model's result lists; `classes` is 0 for regression. Some may be unavailable.
std::vector<MetricInfo> metrics_for(std::size_t classes, Output output);

/// Whether metrics_for() lists the metric.
bool applies(const MetricInfo& info, std::size_t classes, Output output);

/// Why a model with this output cannot have the metric; empty if it can.
std::string_view why_unavailable(const MetricInfo& info, Output output);

}  // namespace foldspan::metrics
