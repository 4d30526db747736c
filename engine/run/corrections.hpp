#pragma once

#include "run/journal/run_spec.hpp"

#include <foldspan/model.hpp>

namespace foldspan::run {

/// What a model's outcomes on this data depend on that an earlier release ignored. These enter the keys of its entries,
/// so stored work that the fault made wrong is not found, and is computed again. Each is named by what was ignored.
Settings corrected_settings(const Model& model, const Dataset& data);

/// Tells the user which columns those models' steps leave alone.
std::vector<std::string> column_notices(std::span<const Settings> model_settings, const Dataset& data);

}  // namespace foldspan::run
