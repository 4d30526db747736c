#pragma once

#include "report/view.hpp"

/// Short phrases for what was read and done.
namespace foldspan::report {

/// A heading and its text, such as "Plan" and "10-fold cross-validation".
struct Fact {
    std::string heading;
    std::string text;
};

/// What was read, what was noticed on the way, the plan, and the key to shortened names.
std::vector<Fact> facts_of(const View& view);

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

}  // namespace foldspan::report
