#pragma once

#include "base/lists.hpp"

#include <foldspan/dataset.hpp>

namespace foldspan::test {

/// The weights of tests/reference/weights.py, plus `least`.
inline std::vector<double> uneven_weights(std::size_t rows, double least = 0) {
    return mapped(rows, [&](std::size_t row) { return least + static_cast<double>(row * 7 % 11) / 4; });
}

inline Dataset weighted(const Dataset& data) { return data.weighted_by(uneven_weights(data.matrix().rows)); }

/// Its last two columns become covariates.
inline Dataset adjusted(const Dataset& data) { return data.with_columns({.covariates = 2}); }

}  // namespace foldspan::test
