#include "base/text.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/core/training.hpp"
#include "models/trees/ensemble.hpp"
#include "models/trees/losses.hpp"

#include <foldspan/trees.hpp>

#include <cmath>

namespace foldspan::models {
namespace trees {
namespace {

/// Copies of a row count one each towards min_leaf; where that cannot matter, they are one heavier sample.
std::vector<TreeSample> weighted_samples(const TreeProblem& problem, const BoostOptions& options) {
    const RowWeights rows(problem.labels, *problem.split, options.balance);
    std::vector<TreeSample> samples;
    for (std::size_t i = 0; i < rows.rows().size(); ++i) {
        const Index copies = options.min_leaf == 1 ? 1 : rows.counts()[i];
        // Balanced classes weigh 1 each. On another scale, rounding would break ties between cuts differently.
        const double whole = options.balance && problem.labels.classes > 0 ? rows.class_sizes()[rows.group(i)] : 1;
        const Index count = rows.counts()[i] / copies;
        samples.insert(samples.end(), copies,
                       {rows.target(i), count / whole, rows.rows()[i], static_cast<Index>(rows.group(i))});
    }
    return samples;
}

/// A tree of one leaf.
Tree constant_tree(std::vector<Tree::Term> terms, std::size_t queries) {
    const auto count = static_cast<Index>(terms.size());
    return {{Tree::Node{}}, std::move(terms), {0, count}, std::vector<Index>(queries)};
}

Declarations declare(BoostOptions& options) {
    return {trees_parameter(&options.trees),
            parameter("rate", &options.rate, "a learning rate of *").within(0, 1).above(0),
            max_depth_parameter(&options.max_depth, "no limit on the depth"),
            min_leaf_parameter(&options.min_leaf),
            parameter("quantile", &options.quantile, "the * quantile as its aim")
                .within(0)
                .below(1)
                .worded("0", "the usual loss"),
            balance_parameter(&options.balance),
            probability_parameter().optional()};
}

Traits traits_for(const BoostOptions& options) {
    if (options.balance && options.quantile > 0) {
        throw Error("boost: balance is for classes and quantile for values; give only one of them");
    }
    Traits traits = serving_both(Output::probabilities, options.balance);
    traits.classification = options.quantile > 0 ? std::nullopt : traits.classification;
    return traits;
}

class Boost final : public Ensemble {
public:
    explicit Boost(const BoostOptions& options)
        : Ensemble(checked_tree("boost", declare, options), traits_for(options)), options_(options) {}

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        if (std::isnan(quantile) || quantile <= 0 || quantile >= 1) {
            throw_error("boost: a quantile must lie strictly between 0 and 1, not {}", quantile);
        }
        BoostOptions options = options_;
        options.quantile = quantile;
        return options.balance ? nullptr : std::make_shared<Boost>(options);
    }

    [[nodiscard]] std::size_t rounds() const override { return options_.trees; }

    [[nodiscard]] Link link(Task task) const override {
        return task == Task::classification ? Link::softmax : Link::sum;
    }

    void grow(const TreeProblem& problem, const TreeSink& sink) const override {
        const std::vector<TreeSample> samples = weighted_samples(problem, options_);
        const auto loss = make_loss(samples, problem.labels, options_.quantile);
        const std::vector<Index> outputs = loss->outputs();
        sink(constant_tree(loss->start(), problem.queries.size()), 0);

        ParallelTreeBuilder builder(problem, {.columns = problem.features.cols,
                                              .min_leaf = options_.min_leaf,
                                              .max_depth = options_.max_depth,
                                              .shares_nodes = current_threads() > 1});
        for (std::size_t round = 1; round <= options_.trees; ++round) {
            loss->begin_round();
            const Random random = problem.context->random.fork(round);
            builder.grow(
                outputs.size(),
                [&](std::size_t index, Grower& grower, Tree& tree) {
                    const Index output = outputs[index];
                    grower.samples() = samples;
                    loss->aim(output, grower.samples());
                    const auto leaf_rule = [&](std::span<const TreeSample> leaf, std::vector<Tree::Term>& terms) {
                        terms.push_back({output, options_.rate * loss->best_step(output, leaf)});
                        loss->move(terms.back(), leaf);
                    };
                    grower.grow(random.fork(index).next(), leaf_rule, tree);
                },
                [&](std::size_t index, const Tree& tree) { sink(tree, index + 1 == outputs.size() ? round : 0); });
        }
    }

private:
    BoostOptions options_;
};

}  // namespace
}  // namespace trees

Descriptor describe_boost() {
    return {.name = "boost",
            .meaning = "gradient boosting",
            .citation = "Friedman, 2001",
            .reference =
                "Friedman JH (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics "
                "29, 1189-1232.",
            .parameters = declared(trees::declare),
            .make_model = [](const Arguments& given) { return boost(options_from(trees::declare, given)); },
            .load_model = trees::load_ensemble,
            .flexibility = 2};
}

}  // namespace foldspan::models

namespace foldspan {

Model boost(const BoostOptions& options) { return Model(std::make_shared<models::trees::Boost>(options)); }

}  // namespace foldspan
