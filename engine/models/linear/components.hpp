#pragma once

#include "kernels/decompositions.hpp"
#include "models/linear/recipe.hpp"

namespace foldspan::models::linear {

/// Subtracts the mean of the training rows from a vector over all rows. `weights` are from RowWeights::over_all().
inline void centre_on(const Algebra& algebra, const std::vector<double>& weights, double total, double* entries) {
    const double mean = algebra.dot(weights.data(), entries, weights.size()) / total;
    std::transform(entries, entries + weights.size(), entries, [mean](double entry) { return entry - mean; });
}

/// Writes the mix of the rows of `images` that PLS takes next, and returns its squared covariance with the targets.
///
/// With S = Y'X, the dot products of the rows of `sources` and `images` must make S S'. Both are S itself, giving a
/// weight vector, or they are Y' and Y'XX', giving a score.
double leading_mix(const Algebra& algebra, const Block& sources, const Block& images, double* out);

/// Adds component `index`, from 0, to the models that take so many. It has the scores X `rotation`, and these loadings
/// on the targets. `slopes` has a row for each target and the first setting, then those for the next.
inline void add_component(const Algebra& algebra, std::size_t index, const double* rotation, const double* loadings,
                          std::span<const double> settings, Dense& slopes) {
    const std::size_t targets = slopes.rows() / settings.size();
    for (std::size_t model = 0; model < settings.size(); ++model) {
        for (std::size_t target = 0; static_cast<double>(index) < settings[model] && target < targets; ++target) {
            algebra.add_scaled(slopes[model * targets + target], loadings[target], rotation, slopes.cols());
        }
    }
}

/// PLS on vectors over the rows, a component at a time. It asks for products with K = XX' until it has served its
/// settings, or the guard stops it. Held-out rows pick up their scores on the way.
class DualPls {
public:
    /// The entries of a product with K.
    struct Layout {
        std::size_t length = 0;
        std::size_t trained = 0;      ///< So many come first, and hold all training rows.
        std::size_t tested_from = 0;  ///< The entries from here on are predicted.
        double magnitude = 0;         ///< Of K, for the guard.
        /// For each entry, and zero if it is held out. Empty if K is already centred and weighted; the other sizes must
        /// then be whole panels.
        std::vector<double> weights{};
        double total_weight = 0;
    };
    /// Takes the centred predictions for the setting at a position, with a row for each target column.
    using Serve = std::function<void(std::size_t position, const Block& predictions)>;

    DualPls(const Algebra& algebra, Layout layout, std::size_t width, std::vector<double> settings, std::size_t most);

    /// Begins a fit, in the room of any earlier one. `targets` are centred, and weighted as K is not.
    void start(const Block& targets, Serve serve);
    /// Advances all fits in step until they have ended. `multiply` gets their vectors, and the fit that each is of.
    static void run(std::span<DualPls> fits,
                    const std::function<Block(const Block&, std::span<const Index>)>& multiply);

    [[nodiscard]] std::size_t components() const { return count_; }
    /// A row for each component: its scores of unit weighted length, times any weights.
    [[nodiscard]] Block weighted_scores() const { return (is_weighted() ? weighted_scores_ : scores_).block(); }
    [[nodiscard]] const double* target_loadings(std::size_t component) const { return loadings_[component]; }

private:
    [[nodiscard]] bool is_weighted() const { return !layout_.weights.empty(); }
    [[nodiscard]] Block next_vectors() const {
        return count_ == 0 ? residuals_.block() : weighted_scores().rows_from(count_ - 1, 1);
    }
    void advance(const Block& products);
    double orthogonalise(double* score);
    void finish_if_done();

    const Algebra& algebra_;
    Layout layout_;
    std::vector<double> settings_;
    Serve serve_;
    Dense residuals_;  ///< Of the targets.
    Dense images_;     ///< K times the residuals.
    Dense predictions_;
    Dense scores_;
    Dense weighted_scores_;
    Dense loadings_;
    double exhausted_ = 0;
    std::size_t count_ = 0;
    bool has_ended_ = false;
};

}  // namespace foldspan::models::linear
