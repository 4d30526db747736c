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

/// A grid that was typed ends where it says, while the built-in one of the same identity goes on.
inline const Setting typed_grid{"grid", "as typed"};

/// Those that take the data to find, for the model at `place`. The `models` have no imputation added yet.
Settings model_settings_of(std::span<const Model> models, std::size_t place, const Dataset& data,
                           const resample::Splitter& splitter);

/// Those that a journal alone shows.
Settings model_settings_of(const RunSpec& spec, std::size_t model);

/// Those of `settings` that concern one kind of work.
Settings settings_for(TaskKind kind, Settings settings);

/// Those that the model's stored work still ignores, as when an earlier release's checkpoint is merged.
Settings ignored_settings(const RunSpec& spec, std::size_t model);

/// Whether the release that stored the model's work may have got it wrong, in a way that only the data would show.
bool may_be_wrong(const RunSpec& spec, std::size_t model, std::uint32_t numerics);

/// Tells the user what those models do that the spec does not say.
std::vector<std::string> settings_notices(std::span<const Settings> model_settings, const Dataset& data);

}  // namespace foldspan::run
