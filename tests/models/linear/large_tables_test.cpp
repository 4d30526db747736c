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

TEST_CASE("they do so for discriminant analysis and the elastic net") {
    for (const Plan& plan : {Plan(KFold{3, 2}), Plan(Bootstrap{4})}) {
        for (const std::string steps : {"", "scale | "}) {
            for (const char* spec : {"enet(alpha=0.05)", "enet(alpha_share=[0.01,0.3],l1=1)"}) {
                check_against_refit(in_large_groups(random_values(1800, 5, 1)), steps + spec, plan);
            }
            for (const std::size_t classes : {2U, 3U}) {
                check_against_refit(in_large_groups(random_classes(1800, 5, classes, 2)), steps + "lda", plan);
            }
        }
    }
}

TEST_CASE("splits that are held as copies of groups score as the plain refit, also where they are only counted") {
    for (const std::size_t classes : {2U, 4U}) {
        const Dataset data = in_large_groups(random_classes(1800, 5, classes, 7, 1));
        for (const Plan& plan : {Plan(KFold{3, 3}), Plan(Bootstrap{12})}) {
            for (const char* spec : {"plsda(components=2)", "scale | ridge(alpha=9)", "plsda(components=[1,3])"}) {
                CAPTURE(spec);
                const Model model = parse_model(spec);
                const Result plain =
                    evaluate(data, {always_refitted(model)}, plan, {.statistics = {.interval = "adaptive"}});
                for (const auto& only : {std::vector<std::string>(), std::vector<std::string>{"mcc"}}) {
                    const Statistics statistics{.interval = "adaptive", .only = only};
                    const Result fast = evaluate(data, {model}, plan, {.statistics = statistics, .threads = 1});
                    CHECK(fast.run.fallbacks == 0);
                    for (const MetricResult& own : fast.models[0].metrics) {
                        const MetricResult& expected = plain.models[0].metric(own.name);
                        CHECK(max_difference(std::vector{own.estimate, own.low, own.high},
                                             std::vector{expected.estimate, expected.low, expected.high}) < 1e-8);
                    }
                    CHECK((numbers_of(fast) ==
                           numbers_of(evaluate(data, {model}, plan, {.statistics = statistics, .threads = 3}))));
                }
            }
        }
    }
}

TEST_CASE("conjugate gradients give the plain refit's predictions on tall bootstraps") {
    check_against_refit(random_values(6000, 160, 1), "ridge(alpha=1000)", Bootstrap{2});
    check_against_refit(random_classes(6000, 160, 2, 2), "scale | ridge(alpha=1000)", Bootstrap{2});
}

TEST_CASE("a table of small whole numbers gives the plain refit's predictions, wherever the first fraction stands") {
    for (const std::size_t fraction : {0U, 2500U, 3000U}) {
        Random random(fraction);
        Matrix features(260, 3000);
        std::generate_n(features.data(), 260 * 3000, [&] { return std::floor(3 * random.uniform()); });
        features[1][5] = 200;
        features.data()[fraction] += fraction < 3000 ? 0.5 : 0;
        const auto targets =
            mapped(features.rows(), [&](std::size_t row) { return features[row][7] + random.uniform(); });
        check_against_refit(values_of(features, targets), "ridge(alpha=100)", KFold{2, 1});
    }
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

TEST_CASE("the lasso's built-in grid, which stops early on a large wide table, picks as a longer one does") {
    const Dataset data = random_values(1000, 1001, 8, 2);
    const auto predictions = [&](const char* spec) { return outputs_of(data, parse_model(spec), KFold{2, 1}).values; };
    CHECK(max_difference(predictions("enet(l1=1)"), predictions("enet(l1=1,alpha_share=geom(0.01,1,9))")) < 1e-7);
}
