#pragma once

#include "base/parallel.hpp"
#include "models/trees/grower.hpp"

namespace foldspan::models::trees {

/// Grows the trees of one fit in parallel and hands them over in order. It holds a grower for each thread that joins
/// in, and a few trees.
class ParallelTreeBuilder {
public:
    ParallelTreeBuilder(const TreeProblem& problem, const TreeShape& shape)
        : problem_(problem), shape_(shape), growers_(current_threads()), trees_(growers_.size() * 3 - 2) {}

    /// `make` may start only the loops of parallel.hpp: in another, its thread could come back for the same grower.
    void grow(std::size_t count, const std::function<void(std::size_t index, Grower&, Tree&)>& make,
              const std::function<void(std::size_t index, const Tree&)>& use) {
        for_each_in_order(
            count, trees_.size(),
            [&](std::size_t index, std::size_t thread) {
                auto& grower = growers_.at(thread);
                if (!grower) {
                    grower = std::make_unique<Grower>(problem_, shape_);
                }
                make(index, *grower, trees_[index % trees_.size()].tree);
            },
            [&](std::size_t index) { use(index, trees_[index % trees_.size()].tree); });
    }

private:
    /// Trees that grow on different threads must not share a cache line.
    struct alignas(128) Slot {
        Tree tree;
    };

    const TreeProblem& problem_;
    TreeShape shape_;
    std::vector<std::unique_ptr<Grower>> growers_;
    std::vector<Slot> trees_;
};

}  // namespace foldspan::models::trees
