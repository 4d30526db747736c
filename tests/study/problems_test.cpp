#include "inference/summary/problems.hpp"
#include "support/runs.hpp"
#include "support/targets.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

#include <atomic>
#include <sstream>

using namespace foldspan;
using namespace foldspan::test;

namespace {

using Texts = std::vector<std::string>;

/// Few enough for a whole result each, and too many.
constexpr std::array<std::size_t, 2> counts{3, inference::most_whole_results + 3};
constexpr std::array<std::pair<std::size_t, std::size_t>, 2> shapes{{{36, 50}, {70, 6}}};

void check_line(const Problems::Model& lines, std::size_t problem, const ModelResult& own, bool with_intervals = true) {
    CAPTURE(lines.name);
    CAPTURE(problem);
    REQUIRE(lines.metrics.size() >= 2);
    for (const Problems::Scores& scores : lines.metrics) {
        CAPTURE(scores.name);
        const auto expected = std::ranges::find(own.metrics, scores.name, &MetricResult::name);
        REQUIRE(expected != own.metrics.end());
        CHECK(difference(scores.estimate[problem], expected->estimate) < 1e-7);
        if (with_intervals) {
            CHECK(difference(scores.low[problem], expected->low) < 1e-6);
            CHECK(difference(scores.high[problem], expected->high) < 1e-6);
        }
    }
    if (own.permutation) {
        CHECK(lines.p[problem] == own.permutation->p);
    }
}

void check_targets(const Dataset& data, const Texts& specs, const Plan& plan, const Options& options) {
    const std::vector<Model> models = mapped(specs, parse_model);
    const Result all = evaluate(data, models, plan, options);
    const std::size_t count = data.targets().size();
    CHECK(all.results.size() == (count == counts.front() ? count : 0));
    for (const std::size_t target : {std::size_t{0}, std::size_t{1}, count - 1}) {
        const Result own = evaluate(only_target(data, target), models, plan, options);
        for (std::size_t model = 0; model < models.size(); ++model) {
            check_line(all.problems.value().models[model], target, own.models[model]);
        }
    }
}

Dataset only_columns(const Dataset& data, const std::vector<Index>& columns) {
    Matrix features(data.matrix().rows, columns.size());
    for (std::size_t row = 0; row < features.rows(); ++row) {
        std::ranges::copy(gather<double>(data.features()[row], columns), features[row].begin());
    }
    const std::vector<double>& targets = data.observations().targets;
    return data.task() == Task::regression ? values_of(std::move(features), targets)
                                           : classes_of(std::move(features), {targets.begin(), targets.end()});
}

}  // namespace

TEST_CASE("each of several targets gets the numbers of a run of its own") {
    const Texts specs{"ridge",    "scale | ridge(alpha=3)", "snv | pls",       "scale | pls(components=2)",
                      "baseline", "select(k=4) | ridge",    "forest(trees=3)", "knn"};
    const std::vector<Plan> plans{KFold{4, 2}, Bootstrap{8}, Holdout{0.3, 3}, LeaveOneOut{}};
    std::uint64_t seed = 0;
    for (const std::size_t count : counts) {
        for (const auto& [rows, columns] : shapes) {
            for (const Plan& plan : plans) {
                CAPTURE(++seed);
                if ((seed - 1) % std::min<std::size_t>(stride, 5) != 0) {
                    continue;
                }
                const Dataset data = random_targets(rows, columns, count, seed, 0, seed % 3 == 0);
                const bool is_quick = !std::holds_alternative<LeaveOneOut>(plan);
                check_targets(data, is_quick ? specs : Texts{"ridge", "pls(components=2)"}, plan,
                              {.statistics = {.seed = seed}, .permutations = seed % 4 == 1 ? 5U : 0U});
            }
        }
    }
}

TEST_CASE("a few targets of classes are stratified each by itself") {
    for (const std::size_t classes : {2U, 3U}) {
        check_targets(random_targets(60, 8, 3, classes, classes, true), {"ridge", "plsda", "lda", "baseline"},
                      KFold{3, 2}, {.permutations = 5});
    }
}

TEST_CASE("many targets of classes share folds that ignore the classes") {
    for (const std::size_t classes : {2U, 3U}) {
        for (const auto& [rows, columns] : shapes) {
            const Dataset data = random_targets(rows + 20, columns, counts.back(), 5, classes);
            const std::vector<Model> models =
                mapped(Texts{"scale | ridge(alpha=2)", "plsda(components=2)", "baseline"}, parse_model);
            const Problems all = evaluate(data, models, KFold{4, 2}).problems.value();
            for (const std::size_t target : {0U, 9U, 22U}) {
                const Dataset own = only_target(data, target);
                const Result alone = evaluate(own, models, unstratified(own, KFold{4, 2}));
                for (std::size_t model = 0; model < models.size(); ++model) {
                    check_line(all.models[model], target, alone.models[model], false);
                }
            }
        }
    }
}

TEST_CASE("a hundred tuned targets that share their products score as plain refits do") {
    for (const auto& [rows, columns] : shapes) {
        const Dataset data = random_targets(rows, columns, 100, 3);
        for (const std::string spec : {"ridge", "scale | ridge(alpha=[0.1,10,1000])", "pls", "msc | ridge(alpha=1)"}) {
            CAPTURE(spec);
            const auto errors = [&](const Model& model) {
                const Options options{.statistics = {.interval = "none"}};
                return evaluate(data, {model}, KFold{3, 1}, options).problems.value().models[0].metrics[0].estimate;
            };
            CHECK(max_difference(errors(parse_model(spec)), errors(always_refitted(parse_model(spec)))) < 1e-8);
        }
    }
}

TEST_CASE("each window gets the numbers of a run on its columns alone") {
    for (const std::size_t count : counts) {
        for (const Dataset& data : {random_values(40, 4 * count, count), random_classes(42, 4 * count, 3, count)}) {
            const std::vector<Model> models = mapped(Texts{"scale | ridge", "knn(k=3)"}, parse_model);
            Options options{.permutations = 7, .scan = windows(data, 4)};
            const Result all = evaluate(data, models, KFold{3, 2}, options);
            const std::vector<ColumnSet> sets = std::exchange(options.scan, {});
            REQUIRE(all.problems.value().names.size() == count);
            for (const std::size_t window : {std::size_t{0}, count - 1}) {
                const Result own = evaluate(only_columns(data, sets[window].columns), models, KFold{3, 2}, options);
                check_line(all.problems->models[0], window, own.models[0]);
                check_line(all.problems->models[1], window, own.models[1]);
            }
        }
    }
}

TEST_CASE("windows cover the columns, and stop at the end") {
    const Dataset data = random_values(20, 10, 1);
    CHECK(mapped(windows(data, 4), &ColumnSet::name) == Texts{"1..4", "5..8", "9..10"});
    CHECK(mapped(windows(data, 6, 2), &ColumnSet::name) == Texts{"1..6", "3..8", "5..10"});
    CHECK(windows(data, 6, 2)[1].columns == std::vector<Index>{2, 3, 4, 5, 6, 7});
    CHECK_ERROR(windows(data, 10), "leaves nothing to scan");
    CHECK_ERROR(evaluate(data, {baseline()}, KFold{}, {.scan = {{"a", {0}}, {"far", {10}}}}), "'far'");
}

TEST_CASE("on noise, the best window's corrected score is chance, and its own score is not") {
    double picked = 0;
    double corrected = 0;
    constexpr int data_sets = 30;
    for (std::uint64_t seed = 0; seed < data_sets; ++seed) {
        const Dataset data = random_classes(60, 90, 2, seed, 0);
        const Options options{.statistics = {.seed = seed}, .scan = windows(data, 3)};
        const Result result = evaluate(data, {parse_model("ridge(alpha=1)")}, KFold{5, 1}, options);
        picked += std::ranges::max(result.problems.value().models[0].metrics[0].estimate) / data_sets;
        corrected += result.winner.value().estimate / data_sets;
    }
    CHECK(picked > 0.6);
    CHECK(std::abs(corrected - 0.5) < 0.04);
}

TEST_CASE("problems give the same bytes on any threads, in shards, and after a stop") {
    for (const std::size_t count : counts) {
        const Dataset wide = random_values(30, 3 * count, 2);
        for (const bool scans : {false, true}) {
            CAPTURE(count);
            CAPTURE(scans);
            const Dataset data = scans ? wide : random_targets(30, 40, count, 2, 0, true);
            std::stop_source stop;
            std::atomic<int> fits_left = 1'000'000;
            const Model stopper = mean_model("stopper", [&](const Training&, Context&) {
                if (--fits_left == 0) {
                    stop.request_stop();
                }
            });
            const std::vector<Model> models{parse_model("ridge"), stopper, parse_model("pls")};
            const KFold plan{3, 2};
            Options options{
                .permutations = 4, .threads = 1, .scan = scans ? windows(data, 3) : std::vector<ColumnSet>()};
            const std::string expected = numbers_of(evaluate(data, models, plan, options));
            CHECK(numbers_of(from_json(expected)) == expected);
            options.threads = 3;
            CHECK(numbers_of(evaluate(data, models, plan, options)) == expected);

            const TempFolder folder;
            options.checkpoint = folder.path("shards");
            for (std::size_t shard = 0; shard < 5; ++shard) {
                evaluate_shard(data, models, plan, options, {shard, 5});
            }
            CHECK(numbers_of(merge({options.checkpoint})) == expected);

            options.checkpoint = folder.path("stopped");
            options.stop = stop.get_token();
            fits_left = 20 * static_cast<int>(count);
            CHECK_THROWS_AS(evaluate(data, models, plan, options), Stopped);
            options.stop = {};
            CHECK(numbers_of(evaluate(data, models, plan, options)) == expected);
            CHECK(evaluate(data, models, plan, options).run.splits_computed == 0);
        }
    }
}

TEST_CASE("a checkpoint is not taken for other targets or other windows") {
    const TempFolder folder;
    for (const std::size_t count : counts) {
        const Options options{.checkpoint = folder.path(std::to_string(count))};
        const Dataset data = random_targets(30, 5, count, 1);
        evaluate(data, {baseline()}, KFold{3, 1}, options);
        std::vector<Target> changed(data.targets().begin(), data.targets().end());
        changed.back().values[3] += 1;
        CHECK_ERROR(evaluate(Dataset::of_targets(data.matrix(), changed), {baseline()}, KFold{3, 1}, options),
                    "differs");
    }
    const Dataset data = random_values(30, 12, 1);
    Options options{.checkpoint = folder.path("scan"), .scan = windows(data, 4)};
    evaluate(data, {baseline()}, KFold{3, 1}, options);
    options.scan[1].columns.pop_back();
    CHECK_ERROR(evaluate(data, {baseline()}, KFold{3, 1}, options), "scan");
}

TEST_CASE("across problems, p-values are adjusted by the step-down maximum, and q-values follow their ranks") {
    // Each list is a permutation of the others, times a factor, so that standardising keeps their order of sizes.
    Problems::Model model;
    inference::add_permutation_tests({{5, 1, 2, 3, 4}, {40, 10, 50, 20, 30}, {2, 4, 1, 5, 3}, {}}, Better::higher,
                                     model);
    CHECK(max_difference(model.p, std::vector{0.2, 0.4, 0.8, undefined}) < 1e-15);
    // The maxima of all three are 5 4 5 5 4, and those of the last two 4 4 5 5 3.
    CHECK(max_difference(model.p_adjusted, std::vector{0.6, 0.8, 0.8, undefined}) < 1e-15);
    CHECK(max_difference(model.q, std::vector{0.6, 0.6, 0.8, undefined}) < 1e-15);
}

TEST_CASE("one saved model predicts every target as that target's own model does") {
    for (const std::size_t classes : {0U, 3U}) {
        const Dataset data = random_targets(60, 6, 3, 4, classes, true);
        const Model model = parse_model("scale | ridge");
        const TempFolder folder;
        fit(data, model).save(folder.path("all.json"));
        const Dataset fresh = random_values(5, 6, 9);
        const PredictedRows all = FittedModel::load(folder.path("all.json")).predict(fresh.matrix());
        REQUIRE(all.targets.size() == 3);
        for (std::size_t target = 0; target < 3; ++target) {
            const PredictedRows own = fit(only_target(data, target), model).predict(fresh.matrix());
            CHECK(all.targets[target].target == data.targets()[target].name);
            CHECK(max_difference(all.targets[target].prediction, own.prediction) < 1e-10);
            CHECK(max_difference(all.targets[target].low, own.low) < 1e-10);
            CHECK(all.targets[target].sets == own.sets);
        }
    }
}

TEST_CASE("targets that cannot be evaluated are refused by name") {
    const Dataset data = random_values(20, 3, 1);
    const std::vector<double>& values = data.observations().targets;
    const auto with = [&](const Target& second) { return Dataset::of_targets(data.matrix(), {{"a", values}, second}); };
    CHECK_ERROR(with({"a", values}), "two targets are named 'a'");
    CHECK_ERROR(with({"short", {1, 2}}), "'short'");
    CHECK_ERROR(with({"none", std::vector(20, undefined)}), "'none' is missing in every row");
    CHECK_ERROR(with({"kinds", std::vector(20, 0.0), {"x", "y"}}), "holds classes");
    std::vector<double> few(20, undefined);
    std::copy_n(values.begin(), 3, few.begin());
    CHECK_ERROR(evaluate(with({"few", few}), {baseline()}, KFold{5, 1}), "for the target 'few'");
}

TEST_CASE("every kind of result of problems gives a page, tables and a methods paragraph") {
    for (const std::size_t count : counts) {
        for (const std::size_t classes : {0U, 3U}) {
            const Dataset data = random_targets(45, 4, count, 1, classes, true);
            const Result result = from_json(
                to_json(evaluate(data, {parse_model("ridge"), baseline()}, KFold{3, 1}, {.permutations = 20})));
            CHECK_CONTAINS(methods_text(result), classes > 0 ? "held classes" : "continuous");
            CHECK_CONTAINS(methods_text(result), "Westfall PH");
            CHECK_CONTAINS(html_report(result, {.show = {"all"}}), "<svg");
            std::ostringstream table;
            write_table(table, result, "problems", TableFormat::csv);
            CHECK(static_cast<std::size_t>(std::ranges::count(table.str(), '\n')) == 1 + 2 * count);
        }
    }
}

TEST_CASE("the names of problems stay text on the page") {
    for (const std::size_t count : counts) {
        const Dataset data = random_targets(30, 4, count, 1);
        std::vector<Target> targets(data.targets().begin(), data.targets().end());
        targets[0].name = "<b>&\x1b[2J";
        const Result result = evaluate(Dataset::of_targets(data.matrix(), targets), {parse_model("ridge")}, KFold{3, 1},
                                       {.permutations = 30});
        CHECK_CONTAINS(html_report(result), "&lt;b&gt;&amp;");
        CHECK(html_report(result).find("<b>&") == std::string::npos);
        CHECK(text_report(result).find("\x1b[2J") == std::string::npos);
    }
}
