#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

/// Tests that a model keeps the promises of its interface, on small made-up data for each task that it supports.
///
/// Returns one sentence for each broken promise, so nothing for a sound model. A model must fill its outputs as it
/// declares, be repeatable, own what it needs, predict a row whatever the other test rows, treat counts as copies,
/// and predict on its fast path what a plain fit would. If one of the first three fails, the remaining checks for
/// that task are skipped.
FOLDSPAN_API std::vector<std::string> check_model(const Model& model);

/// The same on the caller's data, for a model that needs a certain shape. It makes up to 17 fits, and throws
/// Error for fewer than 4 rows or groups.
FOLDSPAN_API std::vector<std::string> check_model(const Model& model, const Dataset& data);

}  // namespace foldspan
