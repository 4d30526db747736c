#include "models/trees/fitted_ensemble.hpp"

#include "base/indices.hpp"
#include "base/parallel.hpp"
#include "models/core/logits.hpp"
#include "models/trees/ranks.hpp"

#include <algorithm>
#include <numeric>

namespace foldspan::models::trees {
namespace {

/// A leaf is saved as column 0, and the columns count from 1.
Operator save_tree(const Tree& tree) {
    Operator saved{"tree", {{"leaf_starts", as_array(tree.leaf_starts)}, {"outputs", {}}, {"values", {}}}};
    for (const Tree::Node& node : tree.nodes) {
        saved.arrays["thresholds"].push_back(node.threshold);
        saved.arrays["columns"].push_back(node.column == Tree::no_column ? 0 : node.column + 1);
        saved.arrays["next"].push_back(node.next);
    }
    for (const Tree::Term& term : tree.terms) {
        saved.arrays["outputs"].push_back(term.output);
        saved.arrays["values"].push_back(term.value);
    }
    return saved;
}

Tree load_tree(const Operator& saved, const Loading& loading) {
    const std::vector<Index> outputs = saved.indices("outputs", loading.outputs);
    const std::vector<double>& values = saved.array("values", outputs.size());
    Tree tree{.leaf_starts = saved.indices("leaf_starts", outputs.size() + 1)};
    for (std::size_t term = 0; term < outputs.size(); ++term) {
        tree.terms.push_back({outputs[term], values[term]});
    }
    const std::vector<Index> columns = saved.indices("columns", loading.columns + 1);
    const std::vector<double>& thresholds = saved.array("thresholds", columns.size());
    const std::vector<Index> next = saved.indices("next", columns.size());
    saved.require(!columns.empty() && next.size() == columns.size(), "next");
    for (std::size_t node = 0; node < columns.size(); ++node) {
        const bool is_leaf = columns[node] == 0;
        // Children follow their parent, so no path can loop.
        saved.require(
            is_leaf ? next[node] + 1 < tree.leaf_starts.size() : next[node] > node && next[node] + 1 < next.size(),
            "next");
        tree.nodes.push_back({thresholds[node], is_leaf ? Tree::no_column : columns[node] - 1, next[node]});
    }
    return tree;
}

}  // namespace

void apply_link(Link link, std::span<double> sums, std::size_t rounds) {
    if (link == Link::softmax) {
        to_probabilities(sums);
    } else if (link == Link::mean) {
        for (double& sum : sums) {
            sum /= static_cast<double>(rounds);
        }
    }
}

void FittedEnsemble::predict(Rows features, MutableRows out) const {
    require_no_gaps(features);
    // Each tree serves a batch of rows while it is in the cache.
    constexpr std::size_t batch = 256;
    for_each_index(divided_up(features.rows, batch), [&](std::size_t index) {
        const std::size_t first = index * batch;
        const std::size_t end = std::min(features.rows, first + batch);
        std::fill_n(out[first].data(), (end - first) * out.cols, 0.0);
        for (const Tree& tree : trees) {
            for (std::size_t row = first; row < end; ++row) {
                tree.add_leaf_to(tree.leaf_of(features[row]), out[row]);
            }
        }
        for (std::size_t row = first; row < end; ++row) {
            apply_link(link, out[row], rounds);
        }
    });
}

void FittedEnsemble::explain(FeatureVectors& vectors) const {
    const double total = std::accumulate(gains.begin(), gains.end(), 0.0);
    vectors.impurity_gain = gains;
    for (double& gain : vectors.impurity_gain) {
        gain /= total;
    }
}

Operator FittedEnsemble::save() const {
    Operator saved{name, {{"link", {static_cast<double>(link)}}, {"rounds", {static_cast<double>(rounds)}}}};
    std::ranges::transform(trees, std::back_inserter(saved.children), save_tree);
    return saved;
}

std::unique_ptr<Fitted> load_ensemble(const Operator& saved, const Loading& loading) {
    auto model = std::make_unique<FittedEnsemble>();
    model->name = saved.name;
    model->link = static_cast<Link>(saved.index("link", static_cast<std::size_t>(Link::softmax) + 1));
    model->rounds = saved.index("rounds", saved.children.size() + 1);
    saved.require(model->rounds > 0, "rounds");
    for (const Operator& tree : saved.children) {
        model->trees.push_back(load_tree(tree, loading));
    }
    return model;
}

}  // namespace foldspan::models::trees
