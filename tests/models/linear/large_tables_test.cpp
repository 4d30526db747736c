#include "base/lists.hpp"
#include "support/runs.hpp"

#include <foldspan/spec.hpp>

#include <cmath>

using namespace foldspan;
using namespace foldspan::test;

namespace {

struct Outputs {
    std::vector<double> values;
    std::size_t fallbacks = 0;
};

Outputs outputs_of(const Dataset& data, const Model& model, const Plan& plan, std::size_t threads = 1) {
    Outputs all;
    Options options{.statistics = {.interval = "none"}, .train_scores = true, .threads = threads};
    options.on_predictions = [&](const SplitPredictions& split) {
        const Rows outputs = split.scored.outputs;
        all.values.insert(all.values.end(), outputs.data, outputs.data + outputs.rows * outputs.cols);
    };
    all.fallbacks = evaluate(data, {model}, plan, options).run.fallbacks;
    return all;
}

void check_against_refit(const Dataset& data, const std::string& spec, const Plan& plan) {
    CAPTURE(spec);
    CAPTURE(plan.index());
    const Outputs fast = outputs_of(data, parse_model(spec), plan);
    CHECK(fast.fallbacks == 0);
    CHECK(max_difference(fast.values, outputs_of(data, always_refitted(parse_model(spec)), plan).values) < 1e-7);
    CHECK((fast.values == outputs_of(data, parse_model(spec), plan, 3).values));
}

/// Nine groups of unequal sizes, whose rows are mingled.
Dataset in_large_groups(const Dataset& data) {
    return data.grouped_by(
        mapped(data.matrix().rows, [](std::size_t row) { return static_cast<int>(row * 7 % 11 % 9); }));
}

Dataset with_row_changed(const Dataset& data, std::size_t row, double factor, double target) {
    Matrix features = gather(data.features(), first_indices(data.matrix().rows));
    std::ranges::for_each(features[row], [&](double& value) { value *= factor; });
    std::vector<double> targets = data.observations().targets;
    targets[row] = target;
    return values_of(std::move(features), targets);
}

}  // namespace

TEST_CASE("sums of large groups give the plain refit's predictions") {
    for (const std::size_t classes : {0U, 3U}) {
        const Dataset data = in_large_groups(classes == 0 ? random_values(1800, 5, 1) : random_classes(1800, 5, 3, 2));
        const std::string pls = classes == 0 ? "pls" : "plsda";
        for (const Plan& plan : {Plan(KFold{3, 2}), Plan(Bootstrap{5}), Plan(LeaveOneOut{})}) {
            for (const std::string& spec : std::vector<std::string>{"ridge", "scale | ridge(alpha=9)", pls,
                                                                    "pca(components=3) | ridge(alpha=1)"}) {
                check_against_refit(data, spec, plan);
            }
        }
    }
    check_against_refit(in_large_groups(random_classes(1800, 5, 3, 3)), "ridge(alpha=1,balance=true)", KFold{3, 1});
}

TEST_CASE("the sums of large groups follow each permutation's targets") {
    const Dataset data = in_large_groups(random_values(1800, 5, 4));
    const auto scores = [&](const Model& model) {
        return evaluate(data, {model}, KFold{3, 1}, {.permutations = 6}).models[0].permutation.value().scores;
    };
    const Model model = parse_model("ridge(alpha=50)");
    CHECK(max_difference(scores(model), scores(always_refitted(model))) < 1e-9);
}

TEST_CASE("conjugate gradients give the plain refit's predictions after scaling") {
    for (const Dataset& data :
         {random_values(130, 300, 1), random_classes(130, 200, 2, 2), random_classes(130, 140, 3, 3)}) {
        for (const Plan& plan : {Plan(KFold{10, 3}), Plan(KFold{3, 1}), Plan(Bootstrap{3})}) {
            for (const char* spec : {"scale | ridge(alpha=0.01)", "pareto | ridge(alpha=300)"}) {
                check_against_refit(data, spec, plan);
            }
        }
    }
    check_against_refit(random_values(130, 300, 4), "scale | ridge(alpha=[1,1000])", KFold{4, 1});
}

TEST_CASE("a held-out row moves no other prediction of these paths beyond rounding, and its target not one bit") {
    const auto hold_out_group = [](std::size_t rows) {
        return CustomSplits{{2}, [rows](std::size_t /*repeat*/, std::size_t /*fold*/) {
                                Split split;
                                for (Index row = 0; row < rows; ++row) {
                                    (row * 7 % 11 % 9 == 0 ? split.test : split.train).push_back(row);
                                }
                                split.counts.assign(split.train.size(), 1);
                                return split;
                            }};
    };
    for (const Dataset& data : {random_values(1800, 5, 5), random_values(130, 300, 6)}) {
        const auto others = [&](double factor, double target) {
            const Dataset changed = in_large_groups(with_row_changed(data, 0, factor, target));
            const std::vector<double> all =
                outputs_of(changed, parse_model("scale | ridge(alpha=1)"), hold_out_group(data.matrix().rows)).values;
            return std::vector(all.begin() + 1, all.begin() + std::ssize(all) / 2);
        };
        CHECK((others(1, 0) == others(1, 1e9)));
        for (const double factor : {30.0, 1e3, 1e7}) {
            CHECK(max_difference(others(1, 0), others(factor, 0)) < 1e-7);
        }
    }
}
