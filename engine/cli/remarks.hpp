#pragma once

#include <foldspan/fit.hpp>

// What the commands that fit and predict say on standard error.
namespace foldspan::cli {

/// One line for each, after `kind` and a colon.
void print_remarks(std::string_view kind, const std::vector<std::string>& remarks);

void print_choices(const std::vector<Choice>& choices);

/// What the model is, how it was validated, and any warnings of its fit.
void print_summary(const FitSummary& summary);

}  // namespace foldspan::cli
