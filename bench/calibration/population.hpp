#pragma once

#include "base/matrix.hpp"
#include "calibration/cells.hpp"

#include <foldspan/dataset.hpp>
#include <foldspan/random.hpp>

#include <optional>

namespace foldspan::calibration {

/// The same units as seen by three models. `twin` is exchangeable with `main`, so the two are equally good on average
/// over data sets; `weak` has less signal.
enum class View { main, twin, weak };

/// All that there is: data sets are drawn from it, and a model's true score is its score on the rest.
struct Population {
    std::vector<Matrix> views;  ///< By View; only the first without rivals.
    Observations observations;
    std::vector<std::vector<Index>> unit_rows;
    /// Where has_exact_truth(): by View and then by class, the mean products of 1, the features and the target.
    std::vector<std::vector<Matrix>> moments{};
};

/// Whether the cell's model is linear, and its MSE or accuracy follows from the moments of a million rows.
bool has_exact_truth(const Cell& cell);

/// Empty if the cell's real data set is not at hand.
std::optional<Population> make_population(const Cell& cell);

struct Sample {
    std::vector<Index> rows;  ///< In the population.
    std::vector<Index> rest;  ///< The rows of up to 60 times as many other units.
    Observations observations;
};

/// Draws units without replacement, and again if some class has fewer than two.
Sample draw_sample(const Population& population, std::size_t units, Random& random);

}  // namespace foldspan::calibration
