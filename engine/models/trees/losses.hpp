#pragma once

#include "models/trees/tree.hpp"

#include <foldspan/trees.hpp>

namespace foldspan::models::trees {

/// What boosting minimises, with the training rows' scores so far. Within a round, different outputs may be worked on
/// from different threads.
class Loss {
public:
    virtual ~Loss() = default;

    /// The outputs that get a tree in each round.
    [[nodiscard]] virtual std::vector<Index> outputs() const { return {0}; }
    /// Sets the scores to the best constants, and returns those.
    std::vector<Tree::Term> start();
    virtual void begin_round() {}
    /// Sets each sample's target to the negative gradient.
    virtual void aim(Index output, std::span<TreeSample> samples) const = 0;
    /// The change of score that suits a leaf of such samples best.
    [[nodiscard]] virtual double best_step(Index output, std::span<const TreeSample> leaf) const = 0;
    /// Changes the scores of a leaf's rows. Copies of a row must be adjacent.
    void move(const Tree::Term& step, std::span<const TreeSample> leaf);

    [[nodiscard]] std::span<double> scores(Index output) { return scores_[output]; }

protected:
    Loss(std::span<const TreeSample> samples, const Labels& labels);
    [[nodiscard]] virtual std::vector<Tree::Term> best_constants() const { return {{0, best_step(0, samples_)}}; }

    [[nodiscard]] double residual(Index row) const { return targets_[row] - scores_[0][row]; }

private:
    std::span<const TreeSample> samples_;
    std::span<const double> targets_;
    Matrix scores_;
};

/// The log loss for classes; for values, the pinball loss at `quantile` or, if that is 0, the squared loss.
/// It borrows the samples and the labels.
std::unique_ptr<Loss> make_loss(std::span<const TreeSample> samples, const TreeProblem& problem, double quantile);

/// Friedman's factor on the Newton step of each of so many trees in a round.
inline double damping_of(std::size_t trees) { return trees > 1 ? 1 - 1 / static_cast<double>(trees) : 1; }

/// Makes the next tree of one output, and moves the loss's scores by it.
using GrowTree = std::function<Tree(Index output, Random random)>;

/// Grows trees on a binned problem by Newton steps, the leaf that gains most first. It borrows its arguments, of which
/// `samples` has one for each training row.
GrowTree newton_grower(const TreeProblem& problem, const BoostOptions& options, std::span<TreeSample> samples,
                       Loss& loss);

}  // namespace foldspan::models::trees
