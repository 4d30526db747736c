#pragma once

#include "base/matrix.hpp"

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

/// A model whose T2 grows with a spectrum's shift along its axis: the part of it that lies along the mean spectrum's
/// derivative, and off the plane of up to `principal` components. Of `model`, it keeps only a `crop`.
Model shifts_after(const Model& model, std::size_t principal);

/// Tells rows that are unlike the training rows, by their distances.
struct Guard {
    std::shared_ptr<const Fitted> distances;
    /// For a spectrum. Its T2 says how far a row is shifted along the axis, which a plane hardly shows.
    std::shared_ptr<const Fitted> shifts{};
    /// Of Q, T2 and the shift.
    std::array<double, distance_count + 1> limits{};
    /// The share of rows from the training rows' source that pass a limit all the same.
    double false_alarm_rate = undefined;
    /// The spectrum's columns, if no training row has one value in all of them. The mean spectrum often lies in the
    /// plane, and then the distances of a row of zeros are only moderate.
    std::vector<Index> never_flat{};
    /// The columns that never varied, with their values. A model knows nothing of any other value there.
    std::vector<Index> constant_columns{};
    std::vector<double> constants{};
    /// A training row so far from all others that it alone has made the limits wide. It is not saved.
    std::optional<Index> outlier{};

    /// Each row's largest distance, as a share of its limit. It is infinite for a row that is flat, or breaks a
    /// constant.
    [[nodiscard]] std::vector<double> measure(Rows features) const;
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

/// Throws Error unless a guard can have this level.
void check_guard_level(double level);

/// The guard for `model`, whose tuning must be decided. Its limits are a conformal bound on the distances of held-out
/// units, at `level`. Throws Error if there are too few of those, or if a step fails.
Guard fit_guard(const Model& model, const Training& training, double level, Context& context);

/// The share of the rows from `training_rows` on that are unlike those before, judged on a sample and for no model.
double share_unlike(Features features, const Labels& labels, std::size_t training_rows, Context context);

}  // namespace foldspan::models
