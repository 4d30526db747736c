#pragma once

#include "io/formats/table.hpp"

#include <foldspan/score.hpp>

namespace foldspan::io {

/// Names that tell the header of a file of predictions from its first line of data.
std::vector<std::string> header_hints(const PredictionFileOptions& options);

/// `options`, with the columns filled in that the file names as caret, tidymodels or mlr3 would. What the caller has
/// named stays, and so do columns that have foldspan's own names.
PredictionFileOptions with_known_names(const Table& table, PredictionFileOptions options,
                                       std::vector<std::string>& notices);

}  // namespace foldspan::io
