#pragma once

#include "resample/splitter.hpp"

namespace foldspan::resample {

/// What is known of a plan on given data before any split is drawn.
struct PlanInfo {
    PlanShape shape;
    std::string identity;
    std::vector<std::string> warnings;
    std::vector<std::string> notices{};
    std::optional<std::size_t> forward_gap{};  ///< For a caller's splits that run forward in time.
};

/// Checks the plan against the data, and throws Error if it cannot work.
PlanInfo inspect_plan(const Plan& plan, const Observations& observations, const Labels& labels, const Units& units);

/// The units that a holdout tests on.
std::size_t held_out_units(const Holdout& plan, std::size_t units);

}  // namespace foldspan::resample
