#pragma once

#include "models/core/descriptor.hpp"

// A caller's own model that can be saved.
namespace foldspan::models {

/// Throws Error unless it has a name and a function.
void check_loader(const Loader& loader);

/// Whether the fits of a learner that wraps no others can be saved.
bool is_savable(const Learner& learner);

bool is_own(const Operator& saved);
/// Throws Error if its loader is not at hand, or refuses the numbers.
std::unique_ptr<Fitted> load_own(const Operator& saved, const Loading& loading);

}  // namespace foldspan::models
