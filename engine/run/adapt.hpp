#pragma once

#include <foldspan/metric.hpp>
#include <foldspan/model.hpp>

namespace foldspan::run {

/// The model as it will run on this data, under the same name: with `impute` in front if there are gaps that it
/// cannot take. Throws Error if the two do not suit each other.
Model adapt_to_data(const Dataset& data, const Model& model);

/// Throws Error if this CPU lacks the level, or if one of the caller's metrics has no function.
void check_computable(CpuLevel level, std::span<const Metric> metrics = {});

}  // namespace foldspan::run
