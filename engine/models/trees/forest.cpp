#include "models/trees/ensemble.hpp"

#include <foldspan/trees.hpp>

#include <cmath>

namespace foldspan::models {
namespace trees {
namespace {

/// Draws the bootstrap sample of each tree from the copies of the training rows, each in proportion to its weight.
class Bagging {
public:
    Bagging(const TreeProblem& problem, const ForestOptions& options)
        : merge_copies_(options.min_leaf == 1), balance_(options.balance && problem.labels.classes > 0) {
        const RowWeights rows(problem.labels, *problem.split);
        pools_.resize(std::max<std::size_t>(options.balance ? problem.labels.classes : 0, 1));
        for (std::size_t i = 0; i < rows.rows().size(); ++i) {
            const TreeSample sample{rows.target(i), 0, rows.rows()[i], static_cast<Index>(rows.group(i))};
            auto& [copies, ends] = pools_[options.balance ? sample.label : 0];
            for (Index copy = 0; copy < rows.counts()[i]; ++copy, ++draws_) {
                if (copy == 0 || !merge_copies_) {
                    samples_.push_back(sample);
                }
                copies.push_back(static_cast<Index>(samples_.size() - 1));
                ends.insert(ends.end(), problem.labels.weights.empty() ? 0 : 1,
                            (ends.empty() ? 0 : ends.back()) + rows.copy_weight(i));
            }
        }
        std::erase_if(pools_, [](const Pool& pool) { return pool.copies.empty(); });
    }

    void draw(Random& random, std::vector<TreeSample>& drawn) const {
        const auto below = [&](std::size_t count) { return random.below(static_cast<std::uint32_t>(count)); };
        std::vector<Index> counts(samples_.size());
        for (std::size_t i = 0; i < draws_; ++i) {
            const auto& [copies, ends] = pools_[balance_ ? below(pools_.size()) : 0];
            const auto place =
                ends.empty()
                    ? below(copies.size())
                    : std::upper_bound(ends.begin(), ends.end() - 1, random.uniform() * ends.back()) - ends.begin();
            ++counts[copies[static_cast<std::size_t>(place)]];
        }
        drawn.resize(samples_.size());
        std::size_t size = 0;
        for (std::size_t i = 0; i < samples_.size(); ++i) {
            drawn[size] = samples_[i];
            drawn[size].weight = counts[i];
            size += counts[i] > 0 ? 1 : 0;
        }
        drawn.resize(size);
    }

private:
    struct Pool {
        std::vector<Index> copies;  ///< The sample of each.
        std::vector<double> ends;   ///< Their running weight, if they have weights.
    };

    /// Copies of a row count one each towards min_leaf; where that cannot matter, they are one heavier sample.
    bool merge_copies_;
    bool balance_;
    std::vector<TreeSample> samples_;
    std::size_t draws_ = 0;
    std::vector<Pool> pools_;  ///< One, or with balance one for each class.
};

void class_shares_leaf(std::span<const TreeSample> samples, std::vector<Tree::Term>& terms) {
    const auto first = static_cast<std::ptrdiff_t>(terms.size());
    double weight = 0;
    for (const TreeSample& sample : samples) {
        const auto term = std::find_if(terms.begin() + first, terms.end(),
                                       [&](const Tree::Term& known) { return known.output == sample.label; });
        if (term == terms.end()) {
            terms.push_back({sample.label, sample.weight});
        } else {
            term->value += sample.weight;
        }
        weight += sample.weight;
    }
    std::for_each(terms.begin() + first, terms.end(), [&](Tree::Term& term) { term.value /= weight; });
}

Declarations declare_forest(ForestOptions& options) {
    return {trees_parameter(&options.trees),
            parameter("features", &options.features, "a share of * of the features tried at each cut")
                .within(0, 1)
                .worded("0", ""),
            min_leaf_parameter(&options.min_leaf),
            bins_parameter(&options.bins),
            max_depth_parameter(&options.max_depth, ""),
            balance_parameter(&options.balance),
            probability_parameter().optional()};
}

class Forest final : public Ensemble {
public:
    explicit Forest(const ForestOptions& options)
        : Ensemble(checked_tree("forest", declare_forest, options),
                   serving_both(Output::probabilities, options.balance), options.bins == automatic ? 0 : options.bins,
                   Levels::ordered),
          options_(options) {}

    [[nodiscard]] std::optional<Model> with_bins(std::size_t bins) const override {
        ForestOptions options = options_;
        return std::exchange(options.bins, bins) == automatic ? std::optional(forest(options)) : std::nullopt;
    }

    /// A few levels are cut as well one at a time.
    [[nodiscard]] bool prefers_bins(std::size_t rows, std::span<const Variable> variables) const override {
        return rows >= 10'000 || most_of(variables, &Variable::width) > 8;
    }

    [[nodiscard]] std::size_t kept_bytes(std::size_t rows) const override {
        return options_.trees * most_leaves(rows * 2 / 3 / options_.min_leaf, options_.max_depth) * Tree::leaf_bytes;
    }

    [[nodiscard]] std::size_t rounds(const TreeProblem& /*problem*/) const override { return options_.trees; }

    [[nodiscard]] Link link(Task /*task*/) const override { return Link::mean; }

private:
    void grow_trees(const TreeProblem& problem, std::size_t rounds, const TreeSink& sink) const override {
        const std::size_t classes = problem.labels.classes;
        const Bagging bagging(problem, options_);
        const LeafRule mean_leaf = [](auto samples, auto& terms) { terms.push_back({0, mean_target(samples)}); };
        const LeafRule leaf_rule = classes > 0 ? class_shares_leaf : mean_leaf;
        const auto bins = problem.is_binned() ? problem.ranks->by_rows(first_indices(problem.ranks->variables.size()))
                                              : AlignedVector<std::uint8_t>();
        ParallelTreeBuilder builder(problem, {.classes = classes,
                                              .columns = columns_tried(problem.ranks->variables.size(), classes),
                                              .min_leaf = options_.min_leaf,
                                              .max_depth = options_.max_depth,
                                              .only_queried = !problem.queries.empty(),
                                              .bins = problem.is_binned() ? bins.data() : nullptr});
        builder.grow(
            rounds,
            [&](std::size_t index, Grower& grower, Tree& tree) {
                Random random = problem.context->random.fork(index);
                bagging.draw(random, grower.samples());
                grower.grow(random.next(), leaf_rule, tree);
            },
            [&](std::size_t index, const Tree& tree) { sink(tree, index + 1); });
    }

    [[nodiscard]] std::size_t columns_tried(std::size_t columns, std::size_t classes) const {
        const double usual = classes > 0 ? 1 / std::sqrt(static_cast<double>(columns)) : 1.0 / 3;
        return share_of(options_.features > 0 ? options_.features : usual, columns);
    }

    ForestOptions options_;
};

}  // namespace
}  // namespace trees

Descriptor describe_forest() {
    return {.name = "forest",
            .meaning = "a random forest",
            .citation = "Breiman, 2001",
            .reference = "Breiman L (2001). Random forests. Machine Learning 45, 5-32.",
            .parameters = declared(trees::declare_forest),
            .make_model = [](const Arguments& given) { return forest(options_from(trees::declare_forest, given)); },
            .load_model = trees::load_ensemble,
            .version = 2,
            .flexibility = 2,
            .interpolates = true};
}

}  // namespace foldspan::models

namespace foldspan {

Model forest(const ForestOptions& options) { return Model(std::make_shared<models::trees::Forest>(options)); }

}  // namespace foldspan
