#pragma once

#include <foldspan/report.hpp>

namespace foldspan::report {

/// Null if the model does not have it.
const MetricResult* find_result(const ModelResult& model, std::string_view metric);

/// Every metric that some model has, in the result's order.
std::vector<std::string> metrics_present(const Result& result);

/// What `options` asks for, or the main metric and the usual ones for the task.
std::vector<std::string> metrics_shown(const Result& result, const ReportOptions& options);

/// As in a paper: "Balanced accuracy", "RMSE". A caller's own metric keeps its name.
std::string metric_title(const std::string& metric);
/// As metric_title(), for the middle of a sentence.
std::string metric_phrase(const std::string& metric);
/// The metric's unit, given the target's; empty if it has none.
std::string metric_unit(std::string_view metric, const std::string& target_unit);

}  // namespace foldspan::report
