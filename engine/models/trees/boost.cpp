#include "models/core/built_in_learner.hpp"
#include "models/trees/ensemble.hpp"
#include "models/trees/losses.hpp"
#include "models/trees/parallel_builder.hpp"

#include <foldspan/trees.hpp>

#include <fmt/core.h>

#include <cmath>

namespace foldspan::models {
namespace trees {
namespace {

/// Copies of a row count one each towards min_leaf; where that cannot matter, they are one heavier sample.
std::vector<TreeSample> weighted_samples(const TreeProblem& problem, const BoostOptions& options) {
    const Labels& labels = problem.labels;
    std::vector<TreeSample> samples;
    std::vector<double> class_weights(labels.classes);
    for (std::size_t i = 0; i < problem.train.size(); ++i) {
        const double target = labels.targets[problem.train[i]];
        const Index label = labels.classes > 0 ? static_cast<Index>(target) : 0;
        const Index merged = options.min_leaf == 1 ? problem.counts[i] : 1;
        samples.insert(samples.end(), problem.counts[i] / merged,
                       {target, static_cast<double>(merged), problem.train[i], label});
        if (labels.classes > 0) {
            class_weights[label] += problem.counts[i];
        }
    }
    if (options.balance && labels.classes > 0) {
        for (TreeSample& sample : samples) {
            sample.weight /= class_weights[sample.label];
        }
    }
    return samples;
}

/// A tree of one leaf.
Tree constant_tree(std::vector<Tree::Term> terms, std::size_t queries) {
    const auto count = static_cast<Index>(terms.size());
    return {{Tree::Node{}}, std::move(terms), {0, count}, std::vector<Index>(queries)};
}

class Boost final : public Ensemble {
public:
    explicit Boost(const BoostOptions& options) : options_(options) {}

    [[nodiscard]] SpecTree spec_tree() const override {
        return {"boost",
                {setting("trees", options_.trees), setting("rate", options_.rate),
                 setting("max_depth", options_.max_depth), setting("min_leaf", options_.min_leaf),
                 setting("quantile", options_.quantile), setting("balance", options_.balance)}};
    }

    [[nodiscard]] Traits other_traits() const override {
        Traits traits = serving_both(Output::probabilities, options_.balance);
        if (options_.quantile > 0) {
            traits.classification.reset();
        }
        return traits;
    }

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        if (std::isnan(quantile) || quantile <= 0 || quantile >= 1) {
            throw Error(fmt::format("boost: a quantile must lie strictly between 0 and 1, not {}", quantile));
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

Model make_boost(const Arguments& given) {
    return boost({given.count("trees"), given.number("rate"), given.count("max_depth"), given.count("min_leaf"),
                  given.number("quantile"), given.flag("balance")});
}

}  // namespace
}  // namespace trees

Descriptor describe_boost() {
    return {.name = "boost",
            .meaning = "gradient boosting",
            .citation = "Friedman, 2001",
            .reference =
                "Friedman JH (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics "
                "29, 1189-1232.",
            .parameters = {trees::trees_parameter(),
                           {"rate", Parameter::Kind::number, "0.1", 0, 1},
                           trees::max_depth_parameter("3"),
                           trees::min_leaf_parameter(),
                           {"quantile", Parameter::Kind::number, "0", 0, 1},
                           flag_parameter("balance"),
                           flag_parameter("probability")},
            .make_model = trees::make_boost,
            .load_model = trees::load_ensemble,
            .named_only_if_set = {"probability"},
            .offers_softmax = true,
            .flexibility = 2};
}

}  // namespace foldspan::models

namespace foldspan {

Model boost(const BoostOptions& options) {
    models::trees::require_positive("boost", "trees", options.trees);
    models::trees::require_positive("boost", "min_leaf", options.min_leaf);
    if (std::isnan(options.rate) || options.rate <= 0 || options.rate > 1) {
        throw Error(fmt::format("boost: rate must be above 0 and at most 1, not {}", options.rate));
    }
    if (std::isnan(options.quantile) || options.quantile < 0 || options.quantile >= 1) {
        throw Error(fmt::format("boost: quantile must lie strictly between 0 and 1, not {}", options.quantile));
    }
    if (options.balance && options.quantile > 0) {
        throw Error("boost: balance is for classes and quantile for values; give only one of them");
    }
    return Model(std::make_shared<models::trees::Boost>(options));
}

}  // namespace foldspan
