#pragma once

#include <foldspan/random.hpp>

#include <cmath>
#include <numbers>

namespace foldspan::resample {

/// A standard normal draw by Box and Muller, because std::normal_distribution differs between standard libraries.
inline double normal(Random& random) {
    const double radius = std::sqrt(-2 * std::log(1 - random.uniform()));
    return radius * std::cos(2 * std::numbers::pi * random.uniform());
}

}  // namespace foldspan::resample
