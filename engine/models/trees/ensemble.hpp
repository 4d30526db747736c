#pragma once

#include "base/parallel.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/parameters.hpp"
#include "models/trees/bins.hpp"
#include "models/trees/grower.hpp"

#include <mutex>
#include <utility>

namespace foldspan::models::trees {

/// How the sums of one row's leaves become its prediction. Saved models hold these numbers.
enum class Link { sum = 0, mean = 1, softmax = 2 };

std::unique_ptr<Fitted> load_ensemble(const Operator& saved, const Loading& loading);

/// What forests and boosting share: a prediction is a function of the sum of the row's leaves.
///
/// A plain fit keeps the trees. The fast path ranks the columns once, sends the test rows down each tree as it grows,
/// keeps no tree, and serves in one pass all candidates that differ only in their number of rounds.
class Ensemble : public BuiltInLearner {
public:
    /// With 0 `bins`, every cut between two training values is tried.
    Ensemble(SpecTree tree, Traits traits, std::size_t bins, Levels levels);

    [[nodiscard]] std::unique_ptr<Fitted> train(const Training& training, Context& context) const final;
    [[nodiscard]] std::unique_ptr<Prepared> prepare(const Preparation& preparation) const final;
    [[nodiscard]] Footprint footprint(const Preparation& preparation) const final;

    /// Names all settings but the rounds, since the shorter ensemble is the start of the longer.
    [[nodiscard]] std::string one_fit() const final;

    /// The same model with `bins`, if it leaves their number to the data. Unset if it does not.
    [[nodiscard]] virtual std::optional<Model> with_bins(std::size_t bins) const = 0;
    /// Whether, left to the data, it takes bins for so many rows of these variables.
    [[nodiscard]] virtual bool prefers_bins(std::size_t rows, std::span<const Variable> variables) const = 0;

    [[nodiscard]] virtual std::size_t rounds(const TreeProblem& problem) const = 0;
    [[nodiscard]] virtual Link link(Task task) const = 0;
    /// Returns the binning, without variables if there is none. With queries, the trees need serve no other rows.
    Binning grow(TreeProblem problem, std::size_t rounds, const TreeSink& sink) const;

protected:
    [[nodiscard]] std::size_t bins() const { return bins_; }
    [[nodiscard]] virtual std::size_t growing_bytes(Rows shape, std::size_t classes) const;
    virtual void grow_trees(const TreeProblem& problem, std::size_t rounds, const TreeSink& sink) const = 0;

private:
    std::size_t bins_;
    Levels levels_;
};

/// `model`, in which ensembles that leave their bins to the data have them settled. Its identity then names any bins,
/// and says nothing of them where there are none, since stored work is keyed by that form.
Model with_bins_settled(const Model& model, const Dataset& data);

/// It must follow `min_leaf`, where with_bins_settled() puts it.
inline Declaration bins_parameter(std::size_t* field) {
    return parameter("bins", field, "values sorted into * bins")
        .within(0, most_bins)
        .or_auto()
        .optional()
        .worded("0", "");
}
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

/// `leaves`, or what a tree of this depth can hold if that is fewer.
inline std::size_t most_leaves(std::size_t leaves, std::size_t max_depth) {
    return max_depth == 0 || max_depth > 32 ? leaves : std::min(leaves, std::size_t{1} << max_depth);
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
