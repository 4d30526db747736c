#include "base/lists.hpp"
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
#include <cmath>

namespace foldspan::test {
namespace {

std::size_t fits_of(const Dataset& data, const Plan& plan, const Options& options = {}) {
    return forecast(data, {ridge()}, plan, options).models.at(0).fits;
}

TEST_CASE("folds are added where the plan has too few, and the dry run counts them") {
    const Dataset data = random_values(60, 3, 1);
    CHECK(fits_of(data, KFold{}) == 100);
    CHECK(fits_of(data, KFold{5, 4}) == 20);
    CHECK(fits_of(data, KFold{5, 1}) == 5 + 15);
    CHECK(fits_of(data, KFold{3, 10}) == 30 + 40);
    CHECK(fits_of(data, LeaveOneOut{}) == 60 + 40);
    CHECK(fits_of(data, Holdout{}) == 10 + 40);
    CHECK(fits_of(data, Bootstrap{100}) == 100 + 1 + 40);
    CHECK(fits_of(data, Forward{}) == 5);
    CHECK(fits_of(random_values(8, 1, 1), LeaveOneOut{}) == 8 + 16);
    CHECK(fits_of(data, KFold{3, 1}, {.statistics = {.interval = "adaptive"}}) == 3);
    CHECK(fits_of(random_values(1000, 20, 1), KFold{3, 1}) == 3);
    CHECK(fits_of(random_values(1000, 21, 1), KFold{3, 1}) == 3 + 40);
}

TEST_CASE("the estimate stays the plan's own, and the interval holds it") {
    const Dataset data = random_values(66, 42, 2);
    const std::vector models{ridge({.alpha = 0.1}), ridge({.alpha = 10})};
    const Result result = evaluate(data, models, Bootstrap{50});
    const Result own = evaluate(data, models, Bootstrap{50}, {.statistics = {.interval = "none"}});
    for (const MetricResult& metric : result.models[0].metrics) {
        CAPTURE(metric.name);
        CHECK(metric.estimate == own.models[0].metric(metric.name).estimate);
        CHECK((metric.low <= metric.estimate && metric.estimate <= metric.high));
    }
    const Comparison& pair = result.comparisons.at(0);
    CHECK(pair.difference == own.comparisons.at(0).difference);
    CHECK((pair.low > 0 || pair.high < 0) == (pair.p < 0.05));
    CHECK_CONTAINS(methods_text(result), "4 repeats of 10 folds were added");
}

TEST_CASE("on a steep learning curve, every plan's interval holds the score of the fit on all rows") {
    const Dataset fresh = random_values(5000, 42, 1000);
    const Model model = ridge({.alpha = 0.1});
    const std::vector<Plan> plans{Bootstrap{10}, KFold{3, 1}, LeaveOneOut{}, Holdout{0.2, 3}};
    std::vector<int> covered(plans.size());
    for (std::uint64_t seed = 0; seed < 25; ++seed) {
        const Dataset data = random_values(66, 42, seed);
        const double truth =
            evaluate(data, {model}, TestSet{fresh}, {.statistics = {.resamples = 2}}).models[0].metric("mse").estimate;
        for (std::size_t plan = 0; plan < plans.size(); ++plan) {
            const MetricResult mse = evaluate(data, {model}, plans[plan]).models[0].metric("mse");
            covered[plan] += mse.low <= truth && truth <= mse.high ? 1 : 0;
        }
    }
    CHECK(std::ranges::min(covered) >= 21);
}

TEST_CASE("a caller's model never has its fits more than doubled, and then gets no interval") {
    const Dataset data = random_values(40, 2, 1);
    std::atomic<std::size_t> fits = 0;
    const std::vector models{mean_model("mine", [&](const Training&, Context&) { ++fits; }), ridge()};
    CHECK(evaluate(data, models, KFold{5, 2}).comparisons.at(0).p < 0.05);
    CHECK(fits.exchange(0) == 20);

    const TempFolder folder;
    const Result result = evaluate(data, models, KFold{5, 1}, {.checkpoint = folder.path()});
    CHECK(fits == 5);
    CHECK(std::isnan(result.models[0].metric("rmse").low));
    CHECK(std::isnan(result.comparisons.at(0).p));
    CHECK(result.models[1].metric("rmse").low > 0);
    CHECK_CONTAINS(result.warnings.at(0), "more than double");
    CHECK(numbers_of(merge({folder.path()})) == numbers_of(result));
}

TEST_CASE("checkpoints and shards carry the added folds") {
    const Dataset data = random_classes(50, 4, 2, 1);
    const std::vector models{ridge(), parse_model("forest(trees=3)")};
    for (const Plan& plan : std::vector<Plan>{KFold{5, 1}, Bootstrap{7}}) {
        const TempFolder folder;
        const Options options{.threads = 3, .checkpoint = folder.path()};
        for (std::size_t shard = 0; shard < 3; ++shard) {
            evaluate_shard(data, models, plan, options, {shard, 3});
        }
        const std::string whole = numbers_of(evaluate(data, models, plan, {.threads = 1}));
        CHECK((numbers_of(merge({folder.path()})) == whole));
        CHECK(forecast(data, models, plan, options).models.at(1).fits == 0);
    }
}

TEST_CASE("two holdouts are never surer than their rows allow") {
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
        const MetricResult mae =
            evaluate(random_values(3000, 3, seed), {ridge()}, Holdout{0.1, 2}).models[0].metric("mae");
        // The absolute value of normal noise has a deviation of 0.3, and at most 600 rows are tested.
        CHECK(mae.high - mae.low > 0.9 * 2 * 1.96 * 0.3 / std::sqrt(600.0));
    }
}

TEST_CASE("on four sites, an interval stays in the metric's range, and a constant has an AUC of one half") {
    const Dataset data = random_classes(80, 3, 2, 1).grouped_by(mapped(std::size_t{80}, [](std::size_t row) {
        return static_cast<int>(row * row / 1600);
    }));
    const Result result =
        evaluate(data, {parse_model("logistic(c=100)"), baseline()}, LeaveOneOut{}, {.statistics = {.level = 0.999}});
    CHECK(result.models[0].metric("brier").high <= 1);
    const MetricResult& auc = result.models[1].metric("auc");
    CHECK(std::vector{auc.estimate, auc.low, auc.high} == std::vector(3, 0.5));
}

TEST_CASE("the winner's correction never raises the better end") {
    for (std::uint64_t seed = 0; seed < 5; ++seed) {
        const Result result = evaluate(random_classes(40, 6, 2, seed),
                                       {ridge(), parse_model("knn(k=3)"), parse_model("plsda(components=1)")});
        const auto leader = std::ranges::find(result.models, result.winner.value().model, &ModelResult::name);
        CHECK(result.winner->high <= leader->metric("accuracy").high);
    }
}

TEST_CASE("a permutation test that passes beside an interval that holds chance is explained") {
    Result result = evaluate(random_classes(40, 3, 2, 1), {ridge()}, KFold{5, 4}, {.permutations = 39});
    const std::string sentence = "holds the score of chance";
    CHECK(methods_text(result).find(sentence) == std::string::npos);
    std::ranges::find(result.models[0].metrics, "accuracy", &MetricResult::name)->low = 0.4;
    CHECK_CONTAINS(methods_text(result), sentence);
}

TEST_CASE("among many candidates, those that may be best are found by comparison with the best") {
    const std::vector<Model> models = mapped(
        std::size_t{200}, [](std::size_t i) { return ridge({.alpha = std::pow(1.07, static_cast<double>(i)) / 100}); });
    const Result result = evaluate(random_values(40, 10, 3), models, KFold{5, 4});
    const std::string leader = result.winner.value().model;
    std::size_t ruled_out = 0;
    std::size_t by_all_pairs = 0;
    for (const Comparison& pair : result.comparisons) {
        if (pair.a == leader || pair.b == leader) {
            CHECK(pair.p_adjusted >= pair.p);
            CHECK(pair.p_adjusted <= 199 * pair.p / 2);
            ruled_out += pair.p_adjusted < 0.05 ? 1 : 0;
            by_all_pairs += 19'900 * pair.p < 0.05 ? 1 : 0;
        }
    }
    CHECK(ruled_out > by_all_pairs + 40);
    CHECK(result.warnings.size() <= 1);
    CHECK_CONTAINS(methods_text(result), fmt::format("{} of the 200 models may be the best", 200 - ruled_out));
}

TEST_CASE("where all candidates are equally good, the comparison with the best seldom rules out a given one") {
    constexpr std::size_t models = 12;
    int ruled_out = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        Random random(seed);
        const Matrix features = normal_matrix(60, models, random);
        const Dataset data = values_of(features, mapped(std::size_t{60}, [&](std::size_t row) {
                                           return std::accumulate(features[row].begin(), features[row].end(), 0.0);
                                       }));
        const auto own_column = [](std::size_t column) {
            return make_model({.identity = std::to_string(column), .regression = Output::values},
                              [=](const Training&, Context&) -> Predictor {
                                  return [=](Rows rows, MutableRows out) {
                                      for (std::size_t row = 0; row < rows.rows; ++row) {
                                          out[row][0] = rows[row][column];
                                      }
                                  };
                              });
        };
        const Result result =
            evaluate(data, mapped(models, own_column), KFold{5, 4}, {.statistics = {.resamples = 16}});
        ruled_out += static_cast<int>(
            std::ranges::count_if(result.comparisons, [](const Comparison& pair) { return pair.p_adjusted < 0.05; }));
    }
    CHECK(ruled_out <= 0.07 * 100 * models);
}

}  // namespace

}  // namespace foldspan::test
