#pragma once

#include <foldspan/model.hpp>

namespace foldspan::models {

/// Throws Error if a row-wise step at the head of `model` cannot take the data, naming the row and the column as the
/// data's source does. No split could escape such an error, so it is better met before any work. The same
/// goes for a wrapper that cannot take so many classes.
void check_leading_steps(const Model& model, const Dataset& data);

}  // namespace foldspan::models
