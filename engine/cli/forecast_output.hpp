#pragma once

#include <foldspan/batch.hpp>

namespace foldspan::cli {

/// Writes a dry run's findings to standard output. A `memory_limit` of 0 means none.
void print_forecast(const Forecast& forecast, std::size_t memory_limit, bool as_json);

}  // namespace foldspan::cli
