#pragma once

#include "calibration/population.hpp"
#include "calibration/tallies.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

namespace foldspan::calibration {

inline constexpr double prediction_level = 0.9;

/// The k-fold plans that are tried beside 10 x 10.
inline constexpr auto other_folds = std::to_array<KFold>({{10, 2}, {10, 1}, {5, 4}, {5, 1}, {3, 1}});

/// As in "5x10": folds, then repeats.
inline std::string name_of(const KFold& plan) {
    return std::to_string(plan.folds) + "x" + std::to_string(plan.repeats);
}

/// Draws the data set of this number, tries the cell's methods on it, and adds how they did.
void run_trial(const Cell& cell, const Model& model, const Population& population, std::size_t set, Tallies& tallies);

}  // namespace foldspan::calibration
