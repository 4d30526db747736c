#pragma once

#include "base/parallel.hpp"
#include "models/trees/grower.hpp"

#include <mutex>
#include <utility>

namespace foldspan::models::trees {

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
