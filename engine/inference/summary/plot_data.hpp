#pragma once

#include "metrics/split_outcome.hpp"

#include <foldspan/result.hpp>

namespace foldspan::inference {

/// What the report draws of one model. `kept` holds the predictions of its first splits in the plan's order, failed
/// ones left out or empty. Only the first prediction of each row is used, and the result's size is bounded.
Plots plot_data(const Observations& observations, Output output, std::span<const metrics::HeldOut* const> kept);

}  // namespace foldspan::inference
