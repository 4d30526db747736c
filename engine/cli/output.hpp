#pragma once

#include "cli/commands.hpp"

// What the commands print and write.

namespace foldspan::cli {

/// One line on standard error for each, after `kind` and a colon.
void print_remarks(std::string_view kind, const std::vector<std::string>& remarks);

void print_choices(const std::vector<Choice>& choices);

/// What the model is, how it was validated, and any warnings of its fit.
void print_summary(const FittedModel& fitted);

/// "0.4 s", "12 min" or "3.5 h".
std::string readable_seconds(double seconds);

/// While `work` makes a run with `options`, shows its progress on standard error: a bar on a terminal, wiped at the
/// end, and in a log a plain line at growing intervals. A short run shows nothing.
void with_progress(Options& options, const std::function<void()>& work);

/// Writes a dry run's findings to standard output. A `memory_limit` of 0 means none.
void print_forecast(const Forecast& forecast, std::size_t memory_limit, bool as_json);

/// Throws Error for a --show name that the result lacks.
void check_show(const Request& request, const Result& result);

/// Writes the files, the report to standard output unless a file goes there, and the warnings to standard error.
void write_result(const Request& request, request::Outputs& outputs, Result result, bool with_text = true);

/// A run has failed if a model failed on every split.
ExitStatus report_failed_models(const Result& result);

/// The model is saved first, so it is there even if it has no coefficients.
void write_model(const Request& request, request::Outputs& outputs, const FittedModel& model);

}  // namespace foldspan::cli
