#pragma once

#include "base/matrix.hpp"

#include <foldspan/model.hpp>

namespace foldspan::models {

/// Directions among the features, a row for each. A centred row's scores are its products with the rotations, and the
/// loadings times those scores are the part of it that lies in their plane.
struct Components {
    Matrix rotations;
    Matrix loadings;
};

/// Finds the components of a model's fit to some rows.
using ComponentFinder = std::function<Components(const Training&, Context&)>;

}  // namespace foldspan::models
