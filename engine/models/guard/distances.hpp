#pragma once

#include <foldspan/model.hpp>

namespace foldspan::models {

/// Q, a row's squared distance to a plane through the training rows, then T2, its squared distance within that plane
/// in standard deviations.
inline constexpr std::size_t distance_count = 2;

/// A model that writes those distances, after the steps of `model`, whose tuning must be decided. The plane is that
/// of the model's own components, or else of up to `principal` principal ones.
///
/// `select` and `pca` would hide how rows differ, so the steps end before the first of them. `crop` and
/// `drop_missing` stay.
Model distances_after(const Model& model, const FeatureColumns* columns, std::size_t principal);

/// A model whose T2 grows with a spectrum's shift along its axis: the part of it that lies along the mean spectrum's
/// derivative, and off the plane of up to `principal` components. Of `model`, it keeps only a `crop`.
Model shifts_after(const Model& model, std::size_t principal);

}  // namespace foldspan::models
