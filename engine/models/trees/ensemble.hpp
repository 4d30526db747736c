#pragma once

#include "base/parallel.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/parameters.hpp"
#include "models/trees/grower.hpp"
#include "models/trees/tree.hpp"

#include <foldspan/prepared.hpp>

#include <mutex>
#include <utility>

namespace foldspan::models::trees {

/// How the sums of one row's leaves become its prediction. Saved models hold these numbers.
enum class Link { sum = 0, mean = 1, softmax = 2 };

std::unique_ptr<Fitted> load_ensemble(const Operator& saved, const Loading& loading);

/// Receives the trees in order. `rounds` counts the rounds that are complete with this tree, and is 0 in mid-round.
using TreeSink = std::function<void(const Tree& tree, std::size_t rounds)>;

/// What forests and boosting share: a prediction is a function of the sum of the row's leaves.
///
/// A plain fit keeps the trees. The fast path ranks the columns once, sends the test rows down each tree as it grows,
/// keeps no tree, and serves in one pass all candidates that differ only in their number of rounds.
class Ensemble : public BuiltInLearner {
public:
    Ensemble(SpecTree tree, Traits traits) : BuiltInLearner(std::move(tree), std::move(traits), "trees") {}

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const final;
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const final;
    [[nodiscard]] Footprint footprint(const Preparation& preparation) const final;

    [[nodiscard]] virtual std::size_t rounds() const = 0;
    /// Equal for ensembles of which the shorter is the start of the longer. The tree's first parameter must be the
    /// rounds.
    [[nodiscard]] std::string series() const;
    [[nodiscard]] virtual Link link(Task task) const = 0;
    /// With queries, the trees need serve no other rows.
    virtual void grow(const TreeProblem& problem, const TreeSink& sink) const = 0;
};

inline Declaration trees_parameter(std::size_t* field) {
    return parameter("trees", field, "* trees").within(1, 1'000'000).worded("1", "1 tree");
}
inline Declaration min_leaf_parameter(std::size_t* field) {
    return parameter("min_leaf", field, "at least * rows a leaf")
        .simplest(Parameter::Simpler::higher)
        .worded("1", "at least 1 row a leaf");
}
inline Declaration max_depth_parameter(std::size_t* field, std::string without_limit) {
    return parameter("max_depth", field, "a depth of at most *")
        .within(0)
        .simplest(Parameter::Simpler::lower_except_zero)
        .worded("0", std::move(without_limit));
}

/// The weighted mean of the samples' targets.
double mean_target(std::span<const TreeSample> samples);

/// Grows the trees of one fit in parallel and hands them over in order. Any thread may join any fit for a tree or two,
/// so a fit keeps neither a grower for each thread nor the trees that it has handed over.
class ParallelTreeBuilder {
public:
    ParallelTreeBuilder(const TreeProblem& problem, const TreeShape& shape)
        : problem_(problem), shape_(shape), trees_(current_threads() * 3 - 2) {}

    void grow(std::size_t count, const std::function<void(std::size_t index, Grower&, Tree&)>& make,
              const std::function<void(std::size_t index, const Tree&)>& use) {
        for_each_in_order(
            count, trees_.size(),
            [&](std::size_t index) {
                std::unique_ptr<Grower> grower = swap_idle(nullptr);
                if (!grower) {
                    grower = std::make_unique<Grower>(problem_, shape_);
                }
                make(index, *grower, trees_[index % trees_.size()].tree);
                swap_idle(std::move(grower));
            },
            [&](std::size_t index) {
                Tree& tree = trees_[index % trees_.size()].tree;
                use(index, tree);
                if (trees_.size() > most_kept_trees) {
                    tree = {};
                }
            });
    }

private:
    static constexpr std::size_t most_kept_trees = 4;

    std::unique_ptr<Grower> swap_idle(std::unique_ptr<Grower> grower) {
        const std::lock_guard lock(mutex_);
        return std::exchange(idle_, std::move(grower));
    }

    /// Trees that grow on different threads must not share a cache line.
    struct alignas(128) Slot {
        Tree tree;
    };

    const TreeProblem& problem_;
    TreeShape shape_;
    std::mutex mutex_;
    std::unique_ptr<Grower> idle_;
    std::vector<Slot> trees_;
};

}  // namespace foldspan::models::trees
