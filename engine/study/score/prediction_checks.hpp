#pragma once

#include <foldspan/score.hpp>

namespace foldspan::study {

/// The start of a message about a line.
std::string place_of(const PredictionTable& table, std::size_t line);

/// Throws Error unless the columns have equal lengths, and each line makes sense by itself.
void check_lines(const PredictionTable& table);

/// Warns of models whose predicted classes run against their own scores, as when two columns are swapped.
std::vector<std::string> contradiction_warnings(const PredictionTable& table);

/// Which columns a line fills, besides the prediction.
Output output_of(const PredictionTable& table, std::size_t line);

/// Appends what the model wrote on this line.
void append_outputs(const PredictionTable& table, std::size_t line, Output output, std::vector<double>& outputs);

}  // namespace foldspan::study
