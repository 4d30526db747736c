#pragma once

#include "resample/splitter.hpp"

namespace foldspan::resample {

/// The split with both sides sorted, and a training row that is listed several times counted instead. `given` has a
/// count for each training row, or none.
Split in_order(Split given);

/// What keeps a split in order from being used, as the end of a sentence about it; empty if nothing does.
std::string problem_with(const Split& split, const Observations& observations);

/// A caller's split, in order.
Split custom_split(const CustomSplits& plan, std::size_t repeat, std::size_t fold);

/// The observations' times, or without any the rows' numbers.
std::vector<double> times_of(const Observations& observations);

/// Reads every split once. One that cannot be used throws Error.
PlanInfo inspect_custom_splits(const CustomSplits& plan, const Observations& observations);

}  // namespace foldspan::resample
