#pragma once

#include <foldspan/matrix.hpp>

#include <vector>

namespace foldspan::models {

/// How far one fit's predictions lay from rows that it had not seen. Each unit counts once, however many rows it has.
struct ConformityScores {
    std::vector<double> sizes;       ///< Rising.
    std::vector<double> weights{0};  ///< The total weight of the first 0, 1, 2 ... sizes.
    std::size_t units = 0;
};

/// From each row's distance and unit.
ConformityScores conformity_scores(std::span<const double> sizes, std::span<const Index> units);

/// The fewest units that give an interval of this level an end.
std::size_t units_needed(double level);

/// Among all `offsets[fit] + size`, the least value with a weight of level x (units + 1) at or below it; infinite if
/// there is none. No unit belongs to two fits. It reads a few sizes of each fit, not all.
double conformal_bound(std::span<const ConformityScores> fits, std::span<const double> offsets, double level);

}  // namespace foldspan::models
