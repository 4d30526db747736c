#pragma once

#include "models/core/parameters.hpp"

// The models that a caller makes from functions.
namespace foldspan::models {

/// Throws Error unless it has a name and a function.
void check_loader(const Loader& loader);

/// Whether the fits of a learner that wraps no others can be saved.
bool is_savable(const Learner& learner);

/// Whether the learner is a caller's own class, whose prepare() may read all the features as doubles.
bool may_prepare_on_doubles(const Learner& learner);

bool is_own(const Operator& saved);
/// Throws Error if its loader is not at hand, or refuses the numbers.
std::unique_ptr<Fitted> load_own(const Operator& saved, const Loading& loading);

}  // namespace foldspan::models
