#include "support/runs.hpp"

#include <foldspan/linear.hpp>
#include <foldspan/predict.hpp>

#include <algorithm>
#include <atomic>

namespace foldspan::test {
namespace {

TEST_CASE("a merge that is given the caller's metric equals the run, and one that is not says what it lacks") {
    const Dataset data = random_values(50, 3, 1);
    const std::vector<Model> models{ridge({.alpha = 1}), ridge({.alpha = 30})};
    const std::vector<Metric> own{{"mine", Better::lower, metric("mae").score}};
    for (const Plan& plan : std::vector<Plan>{KFold{5, 2}, Holdout{0.4, 1}}) {
        const TempFolder folder;
        const Result whole =
            evaluate(data, models, plan,
                     {.statistics = {.metric = "mine", .resamples = 64}, .metrics = own, .checkpoint = folder.path()});
        REQUIRE(whole.winner);
        CHECK(numbers_of(merge({folder.path()}, {.metrics = own})) == numbers_of(whole));
        CHECK_CONTAINS(merge({folder.path()}).warnings.at(0), "MergeOptions::metrics");
        CHECK_ERROR(merge({folder.path()}, {.metrics = {metric("mae")}}), "did not score the metric 'mae'");
    }
}

TEST_CASE("replicates with slightly different targets are permuted as whole groups") {
    std::vector<double> targets;
    std::vector<int> groups;
    Matrix features(60, 1);
    Random random(1);
    for (int row = 0; row < 60; ++row) {
        groups.push_back(row / 3);
        targets.push_back(groups.back() + 0.1 * random.uniform());
        features.data()[row] = groups.back() + random.uniform();
    }
    const Result result = evaluate(values_of(features, targets).grouped_by(groups), {ridge({.alpha = 1})}, KFold{4, 2},
                                   {.permutations = 39});
    CHECK(result.models[0].permutation->scheme == "between groups");
    CHECK(result.models[0].permutation->p == 0.025);
}

TEST_CASE("with times, predict() calibrates on later rows than it fits") {
    std::vector<double> times(40);
    std::iota(times.rbegin(), times.rend(), 0.0);
    const Dataset data = random_values(40, 2, 1).ordered_by(times);
    std::atomic<int> fits = 0;
    const Model model = mean_model("earliest", [&](const Training& training, Context& /*context*/) {
        ++fits;
        // Only a stretch from the start has as many rows as its last time says.
        CHECK(std::ranges::max(training.times) + 1 == static_cast<double>(training.times.size()));
    });
    const std::vector<double> row{0, 0};
    for (const IntervalMethod method : {IntervalMethod::cv_plus, IntervalMethod::split}) {
        predict(data, model, view(row.data(), 1, 2), {.intervals = {.level = 0.8, .method = method}, .threads = 1});
    }
    CHECK(fits > 2);
}

}  // namespace
}  // namespace foldspan::test
