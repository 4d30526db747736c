#pragma once

#include <foldspan/model.hpp>

namespace foldspan::models {

/// A model of two classes that picks the positive one where its score or probability reaches a threshold. Without a
/// `fixed` one, that is the best for the main metric on `folds` inner folds. Its scores are the distances from it.
Model with_threshold(const Model& model, std::optional<double> fixed, std::size_t folds);

}  // namespace foldspan::models
