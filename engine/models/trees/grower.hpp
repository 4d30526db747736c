#pragma once

#include "models/trees/tree.hpp"

#include <array>

namespace foldspan::models::trees {

/// Puts a node's targets in the form that the search for a cut reads: for Gini impurity or, with 0 classes, variance.
class Impurity {
public:
    explicit Impurity(std::size_t classes);

    /// Fills in the weights and channels of `node` from its samples. False if their targets are all the same.
    bool describe(kernels::CutSearch& node) {
        return class_counts_.empty() ? describe_values(node) : describe_classes(node);
    }

private:
    bool describe_values(kernels::CutSearch& node);
    bool describe_classes(kernels::CutSearch& node);
    template <std::size_t Width>
    void code_classes(kernels::CutSearch& node);
    double* make_room(kernels::CutSearch& node, std::size_t width);

    AlignedVector<double> channels_;
    std::vector<Index> class_counts_;
    std::vector<double> class_weights_;
    std::vector<double> class_scratch_;
    std::vector<Index> present_;  ///< The node's classes, rising.
    std::vector<double> codes_;   ///< The channels of each class at weight 1.
};

/// SplitMix64. Each node of a tree has a stream of its own, so that leaving out one branch changes no other.
class NodeRandom {
public:
    explicit NodeRandom(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        state_ += 0x9e3779b97f4a7c15U;
        std::uint64_t bits = (state_ ^ (state_ >> 30U)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
        return bits ^ (bits >> 31U);
    }

    /// A whole number in [0, bound), with a bias below bound / 2^64.
    std::size_t below(std::size_t bound) { return static_cast<std::size_t>(__uint128_t{next()} * bound >> 64U); }

private:
    std::uint64_t state_;
};

/// So many of `count` variables, rounded down but at least one.
inline std::size_t share_of(double share, std::size_t count) {
    // 0.29 x 100 falls just short of 29.
    return std::max<std::size_t>(static_cast<std::size_t>(share * static_cast<double>(count) + 1e-9), 1);
}

/// Draws columns without replacement, at a cost that does not depend on how many there are.
class ColumnDraw {
public:
    explicit ColumnDraw(std::size_t columns) : order_(first_indices(columns)) {}

    /// Puts every column back in its first place.
    void reset() {
        for (Index i = 0; i < drawn_; ++i) {
            // A place beyond the drawn ones was disturbed only if its own column was drawn.
            const Index column = order_[i];
            order_[column < drawn_ ? i : column] = column;
            order_[i] = i;
        }
        drawn_ = 0;
    }

    /// Up to `count` further columns; none once all are drawn.
    std::span<const Index> draw(std::size_t count, NodeRandom& random) {
        const std::size_t first = drawn_;
        drawn_ = std::min(first + count, order_.size());
        for (std::size_t i = first; i < drawn_; ++i) {
            std::swap(order_[i], order_[i + random.below(order_.size() - i)]);
        }
        return {order_.data() + first, drawn_ - first};
    }

private:
    std::vector<Index> order_;
    std::size_t drawn_ = 0;
};

struct TreeShape {
    std::size_t classes = 0;  ///< 0 fits the samples' targets, and otherwise their labels.
    std::size_t columns = 0;  ///< How many to try at a node.
    std::size_t min_leaf = 1;
    std::size_t max_depth = 0;  ///< 0 means no limit.
    /// Leaves out thresholds, and the branches that no query reaches. The queries' leaves are those of the whole tree.
    bool only_queried = false;
    /// Lets idle threads help with the columns of large nodes, which changes no cut. Only for trees that fit targets.
    bool shares_nodes = false;
    /// Of a binned problem, from Ranks::by_rows(). The rows of a small branch then stay in the cache.
    const std::uint8_t* bins = nullptr;
};

/// Appends the terms of the leaf that holds these samples.
using LeafRule = std::function<void(std::span<const TreeSample> samples, std::vector<Tree::Term>& terms)>;

/// Grows exact CART trees, one at a time.
class Grower {
public:
    Grower(const TreeProblem& problem, const TreeShape& shape);

    /// The memory that one holds, roughly.
    static std::size_t bytes(Features features, std::size_t classes);

    /// To be filled before each tree.
    std::vector<TreeSample>& samples() { return samples_[0]; }
    void grow(std::uint64_t seed, const LeafRule& leaf_rule, Tree& tree);

private:
    /// A node yet to be grown. Its samples and queries lie in the buffers that the parity of its depth picks.
    struct Branch {
        Index node = 0;
        Index depth = 0;
        Index first = 0;
        Index size = 0;
        Index first_query = 0;
        Index queries = 0;
        std::uint64_t seed = 0;
    };

    bool try_split(const Branch& branch, Tree& tree);
    kernels::Cut choose_cut(NodeRandom& random);
    [[nodiscard]] kernels::Cut search(std::span<const Index> columns) const;
    [[nodiscard]] double threshold(const kernels::Cut& cut) const;
    [[nodiscard]] bool varies(Index column) const;
    /// Calls `use` with a column's ranks, and the distance from one row's to the next.
    auto with_ranks(Index column, const auto& use) const {
        return shape_.bins != nullptr
                   ? use(shape_.bins + column, node_.row_bytes)
                   : problem_.ranks->with_variable(column, [&](const auto* ranks) { return use(ranks, 1U); });
    }
    /// Moves the samples and queries to their sides in the other buffers. Returns how many queries go left.
    template <class Rank>
    Index divide(const Branch& branch, const kernels::Cut& cut, const Rank* ranks, std::size_t step);
    void make_leaf(const Branch& branch, const LeafRule& leaf_rule, Tree& tree);

    const TreeProblem& problem_;
    TreeShape shape_;
    const kernels::CutKernels& kernels_;
    Impurity impurity_;
    ColumnDraw columns_;
    kernels::CutSearch node_;
    AlignedVector<std::byte> keys_;
    std::array<std::vector<TreeSample>, 2> samples_;
    std::array<std::vector<Index>, 2> queries_;
    std::vector<Branch> pending_;
};

}  // namespace foldspan::models::trees
