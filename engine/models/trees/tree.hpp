#pragma once

#include "kernels/cuts.hpp"

#include <foldspan/matrix.hpp>

#include <limits>
#include <vector>

namespace foldspan::models::trees {

using kernels::TreeSample;

/// A decision tree. Each leaf adds to some of the outputs of the rows that reach it.
struct Tree {
    static constexpr Index no_column = std::numeric_limits<Index>::max();

    struct Node {
        double threshold = 0;      ///< Larger values go to the second child.
        Index column = no_column;  ///< A leaf has none.
        Index next = 0;            ///< The first of two adjacent children, or a leaf's number.
    };

    struct Term {
        Index output = 0;
        double value = 0;
    };

    std::vector<Node> nodes{};
    std::vector<Term> terms{};
    std::vector<Index> leaf_starts{};   ///< Each leaf's first term, then the number of terms.
    std::vector<Index> query_leaves{};  ///< The leaf of each row that was sent down while the tree grew.
    std::vector<double> gains{};  ///< By node, how much its cut lowered the impurity. Only where no row was sent down.

    [[nodiscard]] Index leaf_of(std::span<const double> row) const {
        const Node* node = nodes.data();
        while (node->column != no_column) {
            node = &nodes[node->next + (row[node->column] > node->threshold ? 1 : 0)];
        }
        return node->next;
    }

    void add_leaf_to(Index leaf, std::span<double> sums) const {
        for (Index term = leaf_starts[leaf]; term < leaf_starts[leaf + 1]; ++term) {
            sums[terms[term].output] += terms[term].value;
        }
    }
};

}  // namespace foldspan::models::trees
