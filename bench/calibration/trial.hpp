#pragma once

#include "calibration/population.hpp"
#include "calibration/tallies.hpp"

#include <foldspan/model.hpp>

namespace foldspan::calibration {

inline constexpr double prediction_level = 0.9;

/// Draws the data set of this number, tries the cell's methods on it, and adds how they did.
void run_trial(const Cell& cell, const Model& model, const Population& population, std::size_t set, Tallies& tallies);

}  // namespace foldspan::calibration
