#pragma once

#include "kernels/reducers.hpp"
#include "metrics/catalogue.hpp"

#include <array>
#include <ranges>

namespace foldspan::metrics {

/// Those that are ranked against the rest: the positive one of two, else all.
inline auto ranked_classes(std::size_t classes, std::size_t positive) {
    return classes == 2 ? std::views::iota(positive, positive + 1) : std::views::iota(std::size_t{0}, classes);
}

/// AUC and average precision: of the positive class where there are two, else the mean over the classes present,
/// each against the rest. Both are NaN for rows of one class, and for outputs without a column for each class.
kernels::Areas ranking_areas(const Scored& scored, CpuLevel cpu);

/// The rows that share a positive row's score, or those between two such scores. Each array has the weight of the
/// negative rows first, then that of the positive ones.
struct Tie {
    std::array<double, 2> rows{};
    std::array<double, 2> so_far{};  ///< With this score or a higher one.
    std::array<double, 2> influence{};
};

/// One class ranked against the rest. Empty if either side has no rows.
struct Ties {
    std::vector<Tie> ties;      ///< Above the top positive score, at it, between it and the next, and so on.
    std::vector<Index> places;  ///< For each row: twice its tie, plus 1 if it is positive.
};

Ties ties_of(const Scored& scored, std::size_t label);

/// A metric of all rows together, and how each moves it.
struct RowInfluence {
    double value = undefined;
    std::vector<double> rows{};  ///< Each row's weight times the derivative by that weight.
};

/// For the AUC or the average precision.
RowInfluence ranking_influence(MetricId id, const Scored& scored);

}  // namespace foldspan::metrics
