#pragma once

#include "models/core/parameters.hpp"
#include "run/journal/run_spec.hpp"
#include "run/task_kind.hpp"

#include <foldspan/model.hpp>

// What a model's outcomes depend on besides its identity and the run's own settings. These enter the keys of its
// entries, so their names and values are part of the journal's format.

namespace foldspan::run {

/// The revisions of those parts that have one.
Settings revisions_of(std::span<const models::Descriptor* const> parts);

/// Those that take the data to find. `model` is as the caller gave it.
Settings model_settings_of(const Model& model, const Dataset& data, const resample::Splitter& splitter);

/// Those that a journal alone shows.
Settings model_settings_of(const RunSpec& spec, std::size_t model);

/// Those of `settings` that concern one kind of work.
Settings settings_for(TaskKind kind, Settings settings);

/// Those that the model's stored work still ignores, as when an earlier release's checkpoint is merged.
Settings ignored_settings(const RunSpec& spec, std::size_t model);

/// Tells the user what those models do that the spec does not say.
std::vector<std::string> settings_notices(std::span<const Settings> model_settings, const Dataset& data);

}  // namespace foldspan::run
