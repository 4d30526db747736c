#pragma once

#include <foldspan/linear.hpp>

namespace foldspan::models::penalised {

/// PLS-DA that picks the class whose mean scores are nearest: as they are, or with `mahalanobis` each component in its
/// standard deviations.
Model plsda_by_centroids(const PlsdaOptions& options, bool mahalanobis);

}  // namespace foldspan::models::penalised
