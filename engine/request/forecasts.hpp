#pragma once

#include <foldspan/batch.hpp>

namespace foldspan::request {

/// Of all models together.
FOLDSPAN_API ModelForecast total_of(const Forecast& forecast);

/// What a dry run reports to a program.
FOLDSPAN_API std::string forecast_json(const Forecast& forecast, std::size_t memory_limit);

}  // namespace foldspan::request
