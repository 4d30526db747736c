#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"
#include "support/runs.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <atomic>

namespace foldspan::test {
namespace {

const std::vector<Model>& rivals() {
    static const std::vector models{ridge(), parse_model("knn(k=3)")};
    return models;
}

bool is_steady(const Result& result) {
    const auto is_small = [](const auto& one) { return one.monte_carlo_error <= (one.high - one.low) / 40; };
    return std::ranges::all_of(result.comparisons, is_small) &&
           std::ranges::all_of(result.models,
                               [&](const ModelResult& model) { return is_small(model.metric("accuracy")); });
}

TEST_CASE("auto stops at the first steady length, with the bytes and predictions of a fixed run") {
    const Dataset data = random_classes(60, 4, 2, 1);
    std::string log;
    const Options options{.permutations = 2, .threads = 3, .learning_curve = true};
    const Result result = evaluate(data, rivals(), KFold{5, automatic}, logging_predictions(options, log));
    REQUIRE(result.plan.repeats > 10);
    CHECK(is_steady(result));
    CHECK_FALSE(is_steady(evaluate(data, rivals(), KFold{5, 10})));

    std::string fixed_log;
    const Result fixed =
        evaluate(data, rivals(), KFold{5, result.plan.repeats}, logging_predictions(options, fixed_log));
    CHECK((numbers_of(result) == numbers_of(fixed)));
    CHECK((log == fixed_log));
    CHECK(result.run.splits_computed == fixed.run.splits_computed);
    CHECK(result.run.splits_reused == 0);
}

TEST_CASE("auto gives the same bytes after it was stopped again and again") {
    const Dataset data = random_classes(60, 4, 2, 1);
    const std::string whole = numbers_of(evaluate(data, rivals(), KFold{5, automatic}, {.threads = 1}));
    const TempFolder folder;
    for (const std::size_t fits : {7U, 45U, 120U}) {
        const std::stop_source source;
        const auto watch = [&](const Progress& progress) {
            static_cast<void>(progress.done >= fits && source.request_stop());
        };
        CHECK_THROWS_AS(evaluate(data, rivals(), KFold{5, automatic},
                                 {.checkpoint = folder.path(), .on_progress = watch, .stop = source.get_token()}),
                        Stopped);
    }
    const Result resumed = evaluate(data, rivals(), KFold{5, automatic}, {.threads = 3, .checkpoint = folder.path()});
    CHECK(resumed.run.splits_reused >= 100);
    CHECK((numbers_of(resumed) == whole));
    CHECK((numbers_of(merge({folder.path()})) == whole));
}

TEST_CASE("many rows need few repeats") {
    CHECK(evaluate(random_values(20'000, 5, 1), {ridge(), pls({.components = 1})}, KFold{10, automatic}).plan.repeats <=
          5);
}

TEST_CASE("percentiles need more replicates than a mean does") {
    const Dataset data = random_values(80, 3, 1);
    const Result usual = evaluate(data, {ridge()}, Bootstrap{automatic});
    const Options percentile{.statistics = {.interval = "percentile"}};
    const Result result = evaluate(data, {ridge()}, Bootstrap{automatic}, percentile);
    CHECK(result.plan.splits >= 500);
    CHECK(usual.plan.splits < result.plan.splits);
    CHECK((numbers_of(result) == numbers_of(evaluate(data, {ridge()}, Bootstrap{result.plan.splits}, percentile))));
}

TEST_CASE("permutations stop early on noise, and go on where p may pass") {
    const auto test_on = [](const Dataset& data, std::size_t permutations) {
        return evaluate(data, {ridge()}, KFold{3, 1},
                        {.statistics = {.interval = "none"}, .permutations = permutations})
            .models[0]
            .permutation.value();
    };
    int short_tests = 0;
    for (std::uint64_t seed = 0; seed < 15; ++seed) {
        const Dataset noise = random_classes(30, 3, 2, seed, 0);
        const PermutationTest test = test_on(noise, automatic);
        CHECK(test.p == test_on(noise, test.scores.size()).p);
        CHECK((test.p > 0.05 || test.scores.size() == 999));
        short_tests += test.scores.size() < 60 ? 1 : 0;
    }
    CHECK(short_tests > 7);
    CHECK(test_on(random_classes(30, 3, 2, 1, 4), automatic).p == 0.001);
}

TEST_CASE("auto is refused for a shard, and without an interval") {
    const Dataset data = random_values(20, 2, 1);
    const TempFolder folder;
    CHECK_ERROR(evaluate_shard(data, {ridge()}, KFold{5, automatic}, {.checkpoint = folder.path()}, {0, 2}),
                "no shard sees");
    CHECK_ERROR(
        evaluate_shard(data, {ridge()}, KFold{}, {.permutations = automatic, .checkpoint = folder.path()}, {0, 2}),
        "no shard sees");
    CHECK_ERROR(evaluate(data, {ridge()}, KFold{5, automatic}, {.statistics = {.interval = "none"}}), "Give a number");
}

}  // namespace

}  // namespace foldspan::test
