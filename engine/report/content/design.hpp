#pragma once

#include "report/content/view.hpp"

/// Short phrases for what was read and done.
namespace foldspan::report {

/// What was read, what was noticed on the way, and the plan.
std::vector<Fact> facts_of(const View& view);

/// Whether foldspan drew the splits, and so can vouch for them.
bool has_own_splits(const Result& result);

/// "stratified 10-fold cross-validation, repeated 20 times"
std::string describe_plan(const Result& result);

/// The methods behind these metrics' intervals, each once.
std::vector<std::string> interval_methods(const Result& result, const std::vector<std::string>& metrics);
/// "95% intervals (adaptive)", or nothing if there are none.
std::string describe_intervals(const View& view, const std::vector<std::string>& metrics);

/// "lower is better"
std::string_view better_phrase(Better better);

/// "corrected-t test"
std::string test_label(const std::string& test);

/// Friedman's test and Nemenyi's critical difference, for a result across data sets.
std::string describe_friedman(const View& view);

/// "4 repeats of 10 folds"; empty if none were added.
std::string describe_added_folds(const PlanSummary& plan);

/// Whether the predictions were made elsewhere.
bool is_imported(const Result& result);

}  // namespace foldspan::report
