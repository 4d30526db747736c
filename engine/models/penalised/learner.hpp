#pragma once

#include "models/core/parameters.hpp"
#include "models/core/spec_tree.hpp"
#include "models/penalised/cases.hpp"

#include <foldspan/linear.hpp>

namespace foldspan::models::penalised {

/// A kind of linear model whose candidates differ in one setting, such as a penalty, and are solved together.
struct Family {
    /// All that defines the model but the setting, which is its first parameter.
    SpecTree tree;
    Traits traits;
    bool balance = false;
    /// Whether rotating the features changes no prediction. Wide rows are then fitted in their own span.
    bool ignores_rotation = true;
    /// A solution for each setting. Classes come at least in twos.
    std::function<std::vector<Solution>(const Cases&, std::span<const double> settings, Context&)> solve;
    /// The model whose explanation and plane stand for those of this one, if any.
    std::optional<Model> explained_as{};
    /// The task for which a fit needs only the means and products of its rows; see StandIns.
    std::optional<Task> rests_on_products{};
    bool is_sparse_path = false;  ///< The setting is a share of the penalty that leaves no feature.
};

Model make_model(Family family, const std::string& parameter, double setting);

/// The solution for each of the settings. They are solved in this `order`, so that each can start from the last.
template <class Order = std::greater<>>
std::vector<Solution> along_path(std::span<const double> settings, const auto& solve, Order order = {}) {
    std::vector<Index> places = first_indices(settings.size());
    std::ranges::stable_sort(places, order, [&](Index place) { return settings[place]; });
    std::vector<Solution> solutions(settings.size());
    std::ranges::for_each(places, [&](Index place) { solutions[place] = solve(settings[place]); });
    return solutions;
}

/// PLS-DA that picks the class whose mean scores are nearest: as they are, or with `mahalanobis` each component in its
/// standard deviations.
Model plsda_by_centroids(const PlsdaOptions& options, bool mahalanobis);

}  // namespace foldspan::models::penalised
