#pragma once

#include "kernels/cuts.hpp"
#include "models/trees/ranks.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

#include <bitset>

namespace foldspan::models::trees {

using kernels::TreeSample;

/// Midway, but for a billionth of the gap: a value in the very middle then goes left in any unit of measurement.
inline double threshold_between(double low, double high) {
    const double middle = std::midpoint(low, high) + (high / 2 - low / 2) * 2e-9;
    return middle < high ? middle : low;
}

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

    static constexpr std::size_t leaf_bytes = 2 * sizeof(Node) + sizeof(Term) + sizeof(Index);

    std::vector<Node> nodes{};
    std::vector<Term> terms{};
    std::vector<Index> leaf_starts{};   ///< Each leaf's first term, then the number of terms.
    std::vector<Index> query_leaves{};  ///< The leaf of each row that was sent down while the tree grew.
    std::vector<double> gains{};  ///< By node, how much its cut lowered the impurity. Only where no row was sent down.

    /// If not empty: by node, the bins that go to the second child. They replace the thresholds.
    std::vector<std::bitset<kernels::bin_count>> sets{};

    [[nodiscard]] Index leaf_of(std::span<const double> row) const {
        std::size_t at = 0;
        while (nodes[at].column != no_column) {
            const double value = row[nodes[at].column];
            const bool goes_right = sets.empty() ? value > nodes[at].threshold : sets[at][static_cast<Index>(value)];
            at = nodes[at].next + (goes_right ? 1 : 0);
        }
        return nodes[at].next;
    }

    void add_leaf_to(Index leaf, std::span<double> sums) const {
        for (Index term = leaf_starts[leaf]; term < leaf_starts[leaf + 1]; ++term) {
            sums[terms[term].output] += terms[term].value;
        }
    }
};

/// One fit of an ensemble. All of it is borrowed.
struct TreeProblem {
    Features features{};  ///< Without rows where the ranks are bins, which then stand for the values too.
    const Ranks* ranks = nullptr;
    Labels labels{};
    const Split* split = nullptr;
    Context* context = nullptr;
    std::span<const Index> queries{};  ///< Rows to send down each tree as it grows.

    [[nodiscard]] bool is_binned() const { return features.rows == 0; }
    [[nodiscard]] double value(std::size_t row, std::size_t column) const {
        return is_binned() ? ranks->narrow[column * ranks->rows + row] : features.at(row, column);
    }
};

/// Receives the trees in order, and says whether more are wanted. `rounds` counts the rounds that are complete with
/// this tree, and is 0 in mid-round.
using TreeSink = std::function<bool(const Tree& tree, std::size_t rounds)>;

}  // namespace foldspan::models::trees
