#pragma once

#include "run/journal/run_spec.hpp"
#include "run/task_kind.hpp"

#include <foldspan/model.hpp>

// What a model's outcomes depend on that an earlier release ignored. These settings enter the keys of its entries, so
// stored work that the fault made wrong is not found, and is computed again. Each is named by what was ignored.
namespace foldspan::run {

/// Those that take the data to find. `model` is as the caller gave it.
Settings corrected_settings(const Model& model, const Dataset& data, const resample::Splitter& splitter);

/// Those that a journal alone shows.
Settings corrected_settings(const RunSpec& spec, std::size_t model);

/// Those of `settings` that concern one kind of work.
Settings settings_for(TaskKind kind, Settings settings);

/// Those that the model's stored work still ignores, as when an earlier release's checkpoint is merged.
Settings uncorrected_settings(const RunSpec& spec, std::size_t model);

/// Tells the user what those models do that the spec does not say.
std::vector<std::string> correction_notices(std::span<const Settings> model_settings, const Dataset& data);

}  // namespace foldspan::run
