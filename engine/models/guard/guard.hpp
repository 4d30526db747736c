#pragma once

#include <foldspan/model.hpp>
#include <foldspan/result.hpp>

#include <array>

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

/// Tells rows that are unlike the training rows, by their distances.
struct Guard {
    std::shared_ptr<const Fitted> distances;
    std::array<double, distance_count> limits{};
    /// The share of rows from the training rows' source that pass a limit all the same.
    double false_alarm_rate = undefined;
    /// The spectrum's columns, if no training row has one value in all of them. The mean spectrum often lies in the
    /// plane, and then the distances of a row of zeros are only moderate.
    std::vector<Index> never_flat{};
    /// A training row so far from all others that it alone has made the limits wide. It is not saved.
    std::optional<Index> outlier{};

    /// Whether each row passes a limit, or is flat.
    [[nodiscard]] std::vector<bool> find_unlike(Rows features) const;
};

/// The distances of rows from planes that were fitted without them.
struct HeldOutDistances {
    std::shared_ptr<const Fitted> whole;  ///< Fitted to all rows, or to a sample of many.
    std::vector<Index> rows;
    std::array<std::vector<double>, distance_count> values;
};

/// Takes and throws what fit_guard() does.
HeldOutDistances held_out_distances(const Model& model, const Training& training, std::size_t folds,
                                    const Context& context);

/// The guard for `model`, whose tuning must be decided. Its limits are a conformal bound on the distances of held-out
/// units. Throws Error if there are too few of those, or if a step fails.
Guard fit_guard(const Model& model, const Training& training, Context& context);

}  // namespace foldspan::models
