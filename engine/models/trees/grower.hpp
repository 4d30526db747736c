#pragma once

#include "models/trees/column_draw.hpp"
#include "models/trees/impurity.hpp"
#include "models/trees/ranks.hpp"
#include "models/trees/tree.hpp"

#include <foldspan/model.hpp>

#include <array>

namespace foldspan::models::trees {

/// One fit of an ensemble. All of it is borrowed.
struct TreeProblem {
    Rows features{};
    const Ranks* ranks = nullptr;
    Labels labels{};
    std::span<const Index> train{};
    std::span<const Index> counts{};
    std::span<const Index> queries{};  ///< Rows to send down each tree as it grows.
    const Context* context = nullptr;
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
};

/// Appends the terms of the leaf that holds these samples.
using LeafRule = std::function<void(std::span<const TreeSample> samples, std::vector<Tree::Term>& terms)>;

/// Grows exact CART trees, one at a time.
class Grower {
public:
    Grower(const TreeProblem& problem, const TreeShape& shape);

    /// The memory that one holds, roughly.
    static std::size_t bytes(Rows features, std::size_t classes);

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
    /// Moves the samples and queries to their sides in the other buffers. Returns how many queries go left.
    template <class Rank>
    Index divide(const Branch& branch, const kernels::Cut& cut, const Rank* ranks);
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
