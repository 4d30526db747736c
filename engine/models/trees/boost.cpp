#include "base/text.hpp"
#include "models/core/logits.hpp"
#include "models/trees/ensemble.hpp"
#include "models/trees/losses.hpp"

#include <cmath>

namespace foldspan::models {
namespace trees {
namespace {

/// Copies of a row count one each towards min_leaf; where that cannot matter, they are one heavier sample.
std::vector<TreeSample> weighted_samples(const TreeProblem& problem, const BoostOptions& options) {
    const RowWeights rows(problem.labels, *problem.split, options.balance);
    std::vector<TreeSample> samples;
    for (std::size_t i = 0; i < rows.rows().size(); ++i) {
        const Index copies = options.min_leaf == 1 || problem.is_binned() ? 1 : rows.counts()[i];
        // Balanced classes weigh 1 each. On another scale, rounding would break ties between cuts differently.
        const double whole = options.balance && problem.labels.classes > 0 ? rows.class_sizes()[rows.group(i)] : 1;
        const double weight = (copies == 1 ? rows.counts()[i] : 1) * problem.labels.weight(rows.rows()[i]);
        samples.insert(samples.end(), copies,
                       {rows.target(i), weight / whole, rows.rows()[i], static_cast<Index>(rows.group(i))});
    }
    return samples;
}

Declarations declare_boost(BoostOptions& options) {
    return {
        trees_parameter(&options.trees).or_auto().worded("auto", "as many trees as inner folds bore out"),
        parameter("rate", &options.rate, "a learning rate of *").within(0, 1).above(0),
        max_depth_parameter(&options.max_depth, "no limit on the depth").beside("leaves", "0"),
        min_leaf_parameter(&options.min_leaf),
        bins_parameter(&options.bins),
        parameter("leaves", &options.leaves, "at most * leaves")
            .within(0, 4096)
            .simplest(Parameter::Simpler::lower_except_zero)
            .optional(),
        parameter("l2", &options.l2, "an L2 penalty of *").within(0).simplest(Parameter::Simpler::higher).optional(),
        parameter("rows", &options.rows, "* of the rows for each tree").within(0, 1).above(0).optional(),
        parameter("features", &options.features, "* of the features for each tree").within(0, 1).above(0).optional(),
        parameter("quantile", &options.quantile, "the * quantile as its aim")
            .within(0)
            .below(1)
            .worded("0", "the usual loss"),
        balance_parameter(&options.balance),
        probability_parameter().optional()};
}

bool needs_bins(const BoostOptions& options) {
    return options.leaves > 0 || options.l2 > 0 || options.rows < 1 || options.features < 1;
}

std::size_t bins_for(const BoostOptions& options) {
    refuse_if(options.bins == 0 && needs_bins(options),
              "boost: leaves, l2, rows and features need bins. Leave them out, or leave out bins=0");
    const std::size_t unsettled = needs_bins(options) ? most_bins : 0;
    return options.bins == automatic ? unsettled : options.bins;
}

/// The loss that boosting lowers, of one row with these sums.
double loss_of(std::vector<double> sums, double target, double quantile) {
    if (sums.size() > 1) {
        const double own = sums[static_cast<std::size_t>(target)];
        return own < absent_logit / 2 ? 0 : to_probabilities(sums, true) - own;
    }
    const double residual = target - sums[0];
    return residual * (quantile == 0 ? residual : quantile - (residual < 0 ? 1 : 0));
}

Traits traits_for(const BoostOptions& options) {
    refuse_if(options.balance && options.quantile > 0,
              "boost: balance is for classes and quantile for values; give only one of them");
    Traits traits = serving_both(Output::probabilities, options.balance);
    traits.classification = options.quantile > 0 ? std::nullopt : traits.classification;
    traits.accepts_gaps = bins_for(options) > 0;
    return traits;
}

class Boost final : public Ensemble {
public:
    explicit Boost(const BoostOptions& options)
        : Ensemble(checked_tree("boost", declare_boost, options), traits_for(options), bins_for(options),
                   Levels::apart),
          options_(options) {}

    [[nodiscard]] std::shared_ptr<const Learner> for_quantile(double quantile) const override {
        refuse_if(std::isnan(quantile) || quantile <= 0 || quantile >= 1,
                  "boost: a quantile must lie strictly between 0 and 1, not {}", quantile);
        BoostOptions options = options_;
        options.quantile = quantile;
        return options.balance ? nullptr : std::make_shared<Boost>(options);
    }

    [[nodiscard]] std::optional<Model> with_bins(std::size_t bins) const override {
        BoostOptions options = options_;
        return std::exchange(options.bins, bins) == automatic ? std::optional(boost(options)) : std::nullopt;
    }

    [[nodiscard]] bool prefers_bins(std::size_t rows, std::span<const Variable> /*variables*/) const override {
        return rows >= 2000 || needs_bins(options_);
    }

    /// For trees=auto, the mean of the best rounds of five inner folds, or of as many as hold out plenty of rows.
    [[nodiscard]] std::size_t rounds(const TreeProblem& problem) const override {
        if (options_.trees != automatic) {
            return options_.trees;
        }
        constexpr std::size_t plenty = 20'000;
        const std::vector<Split> folds =
            inner_splits(problem.labels, *problem.split, 5, problem.context->random.fork(0));
        const std::size_t used = std::min(folds.size(), divided_up(plenty, folds.back().test.size()));
        const auto best_of = [&](const Split& fold) { return best_round(problem, fold); };
        const std::size_t rounds = divided_up(sum_over(std::span(folds).last(used), best_of), used);
        problem.context->notes.choices.push_back({"trees", std::to_string(rounds), rounds == most_rounds});
        return rounds;
    }

    [[nodiscard]] Link link(Task task) const override {
        return task == Task::classification ? Link::softmax : Link::sum;
    }

private:
    static constexpr std::size_t most_rounds = 5000;

    /// Boosts on a fold until its test rows' loss has not fallen for a while, which is longer for smaller steps.
    [[nodiscard]] std::size_t best_round(TreeProblem problem, const Split& fold) const {
        problem.split = &fold;
        problem.queries = fold.test;
        const std::vector<double> factors = RowWeights(problem.labels, fold, options_.balance).class_factors();
        Matrix sums(problem.queries.size(), std::max<std::size_t>(factors.size(), 1));
        std::pair best(HUGE_VAL, std::size_t{1});
        grow(problem, most_rounds, [&](const Tree& tree, std::size_t round) {
            const double loss = sum_over(sums.rows(), [&](std::size_t query) {
                tree.add_leaf_to(tree.query_leaves[query], sums[query]);
                const double target = problem.labels.targets[problem.queries[query]];
                const double weight = problem.labels.weight(problem.queries[query]) *
                                      (factors.empty() ? 1 : factors[static_cast<std::size_t>(target)]);
                return round > 0 ? weight * loss_of({sums[query].begin(), sums[query].end()}, target, options_.quantile)
                                 : 0;
            });
            best = round > 0 && loss < best.first * (1 - 1e-7) ? std::pair(loss, round) : best;
            return static_cast<double>(round) < static_cast<double>(best.second) + std::max(10.0, 2 / options_.rate);
        });
        return best.second;
    }

    [[nodiscard]] std::size_t growing_bytes(Rows shape, std::size_t classes) const override {
        // A histogram for each leaf that may yet be cut; without a limit on the leaves, those are few.
        const std::size_t open =
            most_leaves(options_.leaves > 0 ? options_.leaves : 2 * std::bit_width(shape.rows), options_.max_depth);
        const std::size_t histograms = open * divided_up(shape.cols, kernels::histogram_width);
        return bins() == 0 ? Ensemble::growing_bytes(shape, classes)
                           : histograms * sizeof(kernels::Histogram) + 80 * shape.rows;
    }

    void grow_trees(const TreeProblem& problem, std::size_t rounds, const TreeSink& sink) const override {
        std::vector<TreeSample> samples = weighted_samples(problem, options_);
        const auto loss = make_loss(samples, problem, options_.quantile);
        const std::vector<Index> outputs = loss->outputs();
        Tree constant{{Tree::Node{}}, loss->start(), {0}, std::vector<Index>(problem.queries.size())};
        constant.leaf_starts.push_back(static_cast<Index>(constant.terms.size()));
        bool goes_on = sink(constant, 0);

        const GrowTree on_bins = problem.is_binned() ? newton_grower(problem, options_, samples, *loss) : nullptr;
        ParallelTreeBuilder builder(problem, {.columns = problem.features.cols,
                                              .min_leaf = options_.min_leaf,
                                              .max_depth = options_.max_depth,
                                              .shares_nodes = current_threads() > 1});
        for (std::size_t round = 1; goes_on && round <= rounds; ++round) {
            loss->begin_round();
            const Random random = problem.context->random.fork(round);
            const auto use = [&](std::size_t index, const Tree& tree) {
                goes_on = sink(tree, index + 1 == outputs.size() ? round : 0);
            };
            const auto exactly = [&](std::size_t index, Grower& grower, Tree& tree) {
                const Index output = outputs[index];
                grower.samples() = samples;
                loss->aim(output, grower.samples());
                const auto leaf_rule = [&](std::span<const TreeSample> leaf, std::vector<Tree::Term>& terms) {
                    terms.push_back({output, options_.rate * loss->best_step(output, leaf)});
                    loss->move(terms.back(), leaf);
                };
                grower.grow(random.fork(index).next(), leaf_rule, tree);
            };
            if (on_bins) {
                for (std::size_t index = 0; index < outputs.size(); ++index) {
                    use(index, on_bins(outputs[index], random.fork(index)));
                }
            } else {
                builder.grow(outputs.size(), exactly, use);
            }
        }
    }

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
            .parameters = declared(trees::declare_boost),
            .make_model = [](const Arguments& given) { return boost(options_from(trees::declare_boost, given)); },
            .load_model = trees::load_ensemble,
            .version = 2,
            .flexibility = 2};
}

}  // namespace foldspan::models

namespace foldspan {

Model boost(const BoostOptions& options) { return Model(std::make_shared<models::trees::Boost>(options)); }

}  // namespace foldspan
