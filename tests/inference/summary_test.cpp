#include "inference/made_up_run.hpp"
#include "inference/plans/estimates.hpp"
#include "inference/stats/basics.hpp"
#include "inference/stats/distributions.hpp"
#include "support/datasets.hpp"
#include "support/reference.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/intervals.hpp>
#include <foldspan/linear.hpp>

#include <cmath>
#include <numeric>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;
using Tests = std::vector<std::vector<Index>>;

constexpr Index rows = 62;
constexpr std::size_t folds = 5;
constexpr std::size_t repeats = 6;
constexpr double tolerance = 1e-9;
/// The reference takes influences by finite differences.
constexpr double derivative_tolerance = 1e-8;

const Reference& reference() {
    static const Reference values("plans");
    return values;
}

const Numbers& expected(const std::string& key) { return reference().numbers(key); }

/// The folds of tests/reference/plans.py. For the bootstrap, each is a replicate's out-of-bag rows.
MadeUpRun reference_run(const std::string& task, PlanKind kind = PlanKind::kfold) {
    Tests tests(folds * repeats);
    const std::vector<Index> fold_of = reference().indices("fold_of");
    for (Index at = 0; at < fold_of.size(); ++at) {
        tests[at / rows * folds + fold_of[at]].push_back(at % rows);
    }
    return {expected(task + ".truth"), task == "classes", kind, kind == PlanKind::kfold ? repeats : tests.size(),
            tests};
}

MadeUpRun::Predict model(const std::string& key, std::size_t splits_per_repeat = folds) {
    return [&predicted = expected(key), splits_per_repeat](std::size_t split, Index row) {
        return predicted[split / splits_per_repeat * rows + row];
    };
}

MadeUpRun::Predict fixed(const Numbers& predicted) {
    return [predicted](std::size_t /*split*/, Index row) { return predicted[row]; };
}

Tests one_row_each(Index count) {
    Tests tests;
    for (Index row = 0; row < count; ++row) {
        tests.push_back({row});
    }
    return tests;
}

/// The worse end for a loss rests on 1000 resamples, so it agrees only within their noise.
void check_loss_ends(const Estimate& found, const Numbers& wanted, std::size_t worse = 2) {
    CHECK(difference(found.estimate, wanted[0]) < derivative_tolerance);
    CHECK(difference(ends(found)[3 - worse], wanted[3 - worse]) < derivative_tolerance);
    CHECK(difference(ends(found)[worse], wanted[worse]) < 0.08 * (wanted[2] - wanted[1]));
}

TEST_CASE("the adaptive interval follows its rule for each kind of metric") {
    const ModelResult classes = reference_run("classes").summarise({model("classes.a")}, {.level = 0.9}).models[0];
    for (const std::string name :
         {"accuracy", "recall", "precision", "balanced_accuracy", "f1", "mcc", "auc", "average_precision"}) {
        INFO(name);
        CHECK(max_difference(ends(classes.metric(name)), expected(name)) < derivative_tolerance);
        CHECK(classes.metric(name).method == "adaptive");
    }
    CHECK(max_difference(classes.metric("accuracy").per_split, expected("accuracy.per_split")) < tolerance);
    CHECK(difference(classes.metric("error_rate").low, 1 - expected("accuracy")[2]) < tolerance);
    CHECK(max_difference(ends(classes.per_class[1].f1), expected("f1")) < tolerance);
    CHECK(ends(classes.per_class[0].recall) == ends(classes.metric("specificity")));
    CHECK(classes.per_class[1].support == 26);
    CHECK(classes.confusion[1][0] + classes.confusion[1][1] == 26 * repeats);
    CHECK(std::isnan(classes.metric("log_loss").estimate));
    CHECK_CONTAINS(classes.metric("log_loss").note, "needs probabilities");

    const ModelResult values = reference_run("values").summarise({model("values.a")}, {.level = 0.9}).models[0];
    for (const std::string name : {"rmse", "mae", "r2"}) {
        INFO(name);
        check_loss_ends(values.metric(name), expected(name), name == "r2" ? 1 : 2);
    }
    CHECK(difference(values.metric("mae").monte_carlo_error, expected("monte_carlo")[0]) < tolerance);
    CHECK(values.metric("rmse").monte_carlo_error ==
          doctest::Approx(expected("monte_carlo")[1]).scale(0).epsilon(0.02));
}

TEST_CASE("a skewed loss gets its worse end from the studentised bootstrap, and no end beyond its worst sample") {
    HeldOutLosses given{.folds = reference().indices("fold_of")};
    for (Index at = 0; at < given.folds.size(); ++at) {
        given.losses.push_back(expected("skewed.losses")[at % rows]);
        given.units.push_back(at % rows);
        given.repeats.push_back(at / rows);
    }
    const Estimate found = loss_interval(given, 0.9);
    check_loss_ends(found, expected("skewed"));
    // Student's end would be as many times the estimate as that is of the lower end.
    CHECK(found.high > 1.05 * found.estimate * found.estimate / found.low);
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
        given.losses[repeat * rows] = 1e6;
    }
    CHECK(loss_interval(given).high == doctest::Approx(1e6));
}

TEST_CASE("a classifier's own noise does not count as pessimism") {
    // Each repeat is mostly noise, and their mean is nearly perfect.
    Random random(1);
    const Matrix noise = normal_matrix(repeats, rows, random);
    const auto noisy = [&](std::size_t split, Index row) {
        return expected("classes.truth")[row] - 0.5 + noise[split / folds][row];
    };
    const MetricResult auc = reference_run("classes").summarise({noisy}).models[0].metric("auc");
    CHECK(auc.estimate < 0.8);
    CHECK(auc.high < 0.92);
}

TEST_CASE("the corrected t and the spread match SciPy") {
    for (const std::string name : {"corrected-t", "spread"}) {
        const Result result =
            reference_run("classes").summarise({model("classes.a")}, {.level = 0.9, .interval = name});
        const MetricResult& accuracy = result.models[0].metric("accuracy");
        CHECK(max_difference(Numbers{accuracy.low, accuracy.high}, expected("accuracy." + name)) < tolerance);
        CHECK(accuracy.method == name);
        CHECK(result.warnings.size() == (name == "spread" ? 1 : 0));
    }
}

TEST_CASE("tests on shared folds match SciPy") {
    const auto compare = [](const std::string& test) {
        return reference_run("classes").summarise({model("classes.a"), model("classes.b")},
                                                  {.level = 0.9, .compare = test});
    };
    for (const std::string test : {"adaptive", "corrected-t", "paired-t"}) {
        CHECK(max_difference(ends(compare(test).comparisons[0]), expected("test." + test)) < tolerance);
    }
    const Comparison bayes = compare("bayes").comparisons[0];
    CHECK(max_difference(Numbers{bayes.a_better, bayes.equivalent, bayes.b_better}, expected("test.bayes")) <
          tolerance);
    CHECK(compare("wilcoxon").comparisons[0].p < 0.001);
    CHECK_CONTAINS(all_warnings(compare("wilcoxon")), "false positives");
    CHECK_CONTAINS(all_warnings(compare("paired-t")), "false positives");
    CHECK_CONTAINS(all_warnings(compare("corrected-t")), "false positives");
    CHECK(all_warnings(compare("adaptive")).empty());

    const Result values = reference_run("values").summarise({model("values.a"), model("values.b")}, {.level = 0.9});
    CHECK(max_difference(ends(values.comparisons[0]), expected("test.rmse")) < tolerance);
    CHECK(values.comparisons[0].difference ==
          doctest::Approx(values.models[0].metric("rmse").estimate - values.models[1].metric("rmse").estimate));
    const Result lower_wins =
        reference_run("values").summarise({model("values.a"), model("values.b")}, {.compare = "bayes"});
    CHECK(lower_wins.comparisons[0].a_better > lower_wins.comparisons[0].b_better);
}

TEST_CASE("models that never disagree get p = 1, and an interval that still has a width") {
    for (const char* test : {"adaptive", "corrected-t", "paired-t", "wilcoxon"}) {
        const Result result = reference_run("classes").summarise(
            {model("classes.a"), model("classes.a"), model("classes.b")}, {.compare = test});
        REQUIRE(result.comparisons.size() == 3);
        const Comparison& same = result.comparisons[0];
        CHECK(same.p == 1);
        CHECK(same.note == "identical predictions");
        CHECK((same.test == "wilcoxon" || (same.low < -0.05 && same.high > 0.05)));
        CHECK(result.comparisons[1].p_adjusted == doctest::Approx(3 * result.comparisons[1].p));
    }
}

TEST_CASE("forward splits use Student's t on the blocks") {
    Tests blocks(folds);
    for (Index row = 2; row < rows; ++row) {
        blocks[(row - 2) / 12].push_back(row);
    }
    const Result result = MadeUpRun(expected("values.truth"), false, PlanKind::forward, 1, blocks)
                              .summarise({model("values.a"), model("values.b")}, {.level = 0.9, .metric = "mae"});
    const Comparison& test = result.comparisons[0];
    check_loss_ends(result.models[0].metric("mse"), expected("forward.mse"));
    CHECK(max_difference(Numbers{test.low, test.high, test.p}, expected("forward.test")) < tolerance);
}

TEST_CASE("the bootstrap gives percentiles and the .632 estimates") {
    MadeUpRun run = reference_run("values", PlanKind::bootstrap);
    const Result without_fit =
        run.summarise({model("values.a"), model("values.b")},
                      {.level = 0.9, .interval = "percentile", .compare = "percentile", .metric = "mae"});
    CHECK(max_difference(ends(without_fit.models[0].metric("mae")), expected("percentile")) < tolerance);
    CHECK(max_difference(ends(without_fit.comparisons[0]), expected("test.percentile")) < tolerance);
    CHECK_CONTAINS(all_warnings(run.summarise({model("values.a"), model("values.b")}, {.compare = "percentile"})),
                   "no adjusted p can fall below 0.05");
    CHECK(std::isnan(without_fit.models[0].metric("mae").point632));

    run.extra_tests.emplace_back(rows);
    std::iota(run.extra_tests[0].begin(), run.extra_tests[0].end(), Index{0});
    run.study.data.features = 31;
    const Result result =
        run.summarise({[](std::size_t split, Index row) {
                          return split < folds * repeats ? model("values.a")(split, row) : expected("values.fit")[row];
                      }},
                      {.interval = "percentile"});
    for (const std::string name : {"mae", "mse", "mape"}) {
        const MetricResult& found = result.models[0].metric(name);
        CHECK(max_difference(Numbers{found.point632, found.point632_plus}, expected("632." + name)) < tolerance);
    }
    CHECK(result.models[0].metric("rmse").point632 == doctest::Approx(std::sqrt(expected("632.mse")[0])));
    CHECK_CONTAINS(all_warnings(result), "31 features for 62 rows");
    CHECK_CONTAINS(all_warnings(result), "Use at least 40");
}

TEST_CASE(".632+ holds the overfitting rate to [0, 1]") {
    CHECK(inference::point632(0.1, 0.7, 0.3).plus == doctest::Approx(0.5528));
    CHECK(inference::point632(0.3, 0.2, 0.5).plus == inference::point632(0.3, 0.2, 0.5).plain);

    // A model that has its training rows by heart, and is right on half of the others.
    MadeUpRun run({0, 0, 1, 1}, true, PlanKind::bootstrap, 2, {{0, 2}, {1, 3}});
    run.extra_tests = {{0, 1, 2, 3}};
    const Result result = run.summarise({[](std::size_t split, Index row) { return split < 2 || row >= 2 ? 1 : -1; }});
    CHECK(result.models[0].metric("accuracy").point632 == doctest::Approx(1 - 0.632 * 0.5));
    CHECK(result.models[0].metric("accuracy").point632_plus == doctest::Approx(0.5));
}

TEST_CASE("folds of one row are pooled") {
    MadeUpRun values({1, 2, 3, 4}, false, PlanKind::leave_one_out, 1, one_row_each(4));
    for (const char* interval : {"adaptive", "corrected-t"}) {
        const ModelResult result = values.summarise({fixed({1.5, 2, 2.5, 4.5})}, {.interval = interval}).models[0];
        CHECK(result.metric("r2").estimate == doctest::Approx(0.85));
        CHECK(std::isnan(result.metric("r2").fold_mean));
        CHECK(result.metric("rmse").method == "adaptive");
        CHECK(result.metric("mae").method == interval);
    }

    const Result classes = MadeUpRun(expected("classes.truth"), true, PlanKind::leave_one_out, 1, one_row_each(rows))
                               .summarise({model("classes.a", rows), model("classes.b", rows)}, {.metric = "auc"});
    const MetricResult& auc = classes.models[0].metric("auc");
    CHECK(difference(auc.estimate, reference().number("auc.pooled")) < tolerance);
    CHECK((auc.low < auc.estimate && auc.estimate < auc.high));
    CHECK(classes.comparisons[0].difference ==
          doctest::Approx(auc.estimate - classes.models[1].metric("auc").estimate));
    CHECK_CONTAINS(all_warnings(classes), "too small for AUC");
}

TEST_CASE("an undefined fold is skipped and counted") {
    // The one positive row of the first fold outranks four of five, and that of the last three of five.
    MadeUpRun run({1, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0}, true, PlanKind::kfold, 1,
                  {{0, 1, 2, 3, 4, 5}, {6, 7}, {8, 9, 10, 11, 12, 13}});
    const MetricResult auc =
        run.summarise({fixed({4.5, 1, 2, 3, 4, 5, 1, 2, 3.5, 1, 2, 3, 4, 5})}).models[0].metric("auc");
    CHECK(max_difference(auc.per_split, Numbers{0.8, undefined, 0.6}) < tolerance);
    CHECK(auc.estimate == doctest::Approx(0.7));
    CHECK_CONTAINS(auc.note, "2 of 3 folds");
}

TEST_CASE("a perfect score keeps an interval, and groups widen it") {
    const MadeUpRun::Predict perfect = [](std::size_t /*split*/, Index row) {
        return expected("classes.truth")[row] - 0.5;
    };
    for (const PlanKind kind : {PlanKind::kfold, PlanKind::holdout, PlanKind::bootstrap}) {
        MadeUpRun run = reference_run("classes", kind);
        const MetricResult by_rows = run.summarise({perfect}).models[0].metric("accuracy");
        CHECK(by_rows.high == 1);
        CHECK(difference(by_rows.low, rows / (rows + 3.9)) < 0.002);
        std::vector<std::string> pairs(rows);
        for (Index row = 0; row < rows; ++row) {
            pairs[row] = std::to_string(row / 2);
        }
        data::set_groups(*run.observations, pairs);
        CHECK(run.summarise({perfect}).models[0].metric("accuracy").low < by_rows.low - 0.04);
    }
}

TEST_CASE("failed fits are flagged, and comparisons use the splits that both models have") {
    const auto failing = [](std::size_t split, Index row) {
        return split % 10 == 3 ? undefined : model("values.a")(split, row);
    };
    const auto hopeless = [](std::size_t /*split*/, Index /*row*/) { return undefined; };
    const Result result = reference_run("values").summarise({model("values.a"), failing, hopeless});
    CHECK(result.models[1].failed_splits == 3);
    CHECK(std::isnan(result.models[1].metric("mae").per_split[13]));
    CHECK_CONTAINS(result.models[1].metric("mae").note, "27 of 30 folds");
    CHECK(result.comparisons[0].difference == 0);
    CHECK_CONTAINS(result.comparisons[0].note, "27 of 30 splits");
    CHECK(std::isnan(result.comparisons[1].p));
    CHECK(std::isnan(result.models[2].metric("mae").estimate));
    CHECK(result.models[2].metric("mae").note == "every fit failed");
    CHECK_CONTAINS(all_warnings(result), "'b' failed on 3 of 30 splits");
}

TEST_CASE("a caller's metric is averaged over splits, and can be the main one") {
    MadeUpRun run = reference_run("classes");
    run.study.custom_metrics = {{"hits", Better::higher, metric("accuracy").score}};
    const Result result = run.summarise({model("classes.a"), model("classes.b")},
                                        {.level = 0.9, .compare = "corrected-t", .metric = "hits"});
    CHECK(result.models[0].metric("hits").estimate == result.models[0].metric("accuracy").fold_mean);
    CHECK(max_difference(ends(result.comparisons[0]), expected("test.corrected-t")) < tolerance);
    run.study.custom_metrics.push_back(run.study.custom_metrics[0]);
    CHECK_ERROR(run.summarise({}), "a name of its own");
}

TEST_CASE("a caller's own loop gets the intervals and tests of a run") {
    const auto losses_of = [](const std::string& key, const auto& loss) {
        HeldOutLosses given{.folds = reference().indices("fold_of")};
        const Numbers& truth = expected(key.substr(0, key.find('.')) + ".truth");
        for (Index at = 0; at < given.folds.size(); ++at) {
            given.losses.push_back(loss(expected(key)[at], truth[at % rows]));
            given.units.push_back(1000 - 3 * (at % rows));
            given.repeats.push_back(at / rows);
        }
        for (Index row = 0; row < rows; ++row) {
            double mean = 0;
            for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
                mean += expected(key)[repeat * rows + row] / repeats;
            }
            given.averaged_loss = (row == 0 ? 0 : given.averaged_loss) + loss(mean, truth[row]) / rows;
        }
        return given;
    };
    const auto absolute = [](double predicted, double truth) { return std::abs(predicted - truth); };
    const auto wrong = [](double score, double truth) { return (score > 0) == (truth == 1) ? 0.0 : 1.0; };
    check_loss_ends(loss_interval(losses_of("values.a", absolute), 0.9), expected("mae"));
    const Estimate errors = loss_interval(losses_of("classes.a", wrong), 0.9);
    CHECK(max_difference(Numbers{1 - errors.estimate, 1 - errors.high, 1 - errors.low}, expected("accuracy")) <
          derivative_tolerance);
    const Comparison test =
        loss_difference(losses_of("classes.b", wrong), losses_of("classes.a", wrong), Task::classification, 0.9);
    CHECK(max_difference(ends(test), expected("test.adaptive")) < tolerance);

    const auto per_split = [](const std::string& task, const std::string& name, const std::string& metric) {
        return reference_run(task).summarise({model(task + name)}).models[0].metric(metric).per_split;
    };
    const SplitScores mae{.scores = per_split("values", ".a", "mae"), .units = rows, .folds = folds};
    CHECK(max_difference(ends(score_interval(mae, 0.9)), expected("mae.folds")) < tolerance);
    const SplitScores replicates{.scores = mae.scores, .plan = PlanKind::bootstrap, .units = rows};
    CHECK(max_difference(ends(score_interval(replicates, 0.9)), expected("percentile")) < tolerance);
    const auto holdout = [&](const std::string& name) {
        return SplitScores{per_split("classes", name, "accuracy"), PlanKind::holdout, rows, 0, 1.0 / folds, true};
    };
    CHECK(max_difference(ends(score_difference(holdout(".a"), holdout(".b"), 0.9)), expected("test.corrected-t")) <
          tolerance);
    CHECK(score_difference(holdout(".a"), holdout(".a")).high > 0.05);
}

TEST_CASE("RMSE over holdouts is the root of the mean MSE, and so is a difference of two") {
    const Result result =
        reference_run("values", PlanKind::holdout)
            .summarise({model("values.a"), model("values.b")}, {.interval = "corrected-t", .compare = "corrected-t"});
    const MetricResult& rmse = result.models[0].metric("rmse");
    CHECK(rmse.estimate == doctest::Approx(std::sqrt(result.models[0].metric("mse").fold_mean)));
    CHECK(rmse.estimate > rmse.fold_mean);
    CHECK(rmse.high - rmse.estimate == doctest::Approx(rmse.estimate - rmse.low));
    CHECK(result.comparisons[0].difference ==
          doctest::Approx(rmse.estimate - result.models[1].metric("rmse").estimate));
    CHECK_CONTAINS(result.models[0].metric("r2").note, "too small");
}

TEST_CASE("a metric without its function is refused") {
    CHECK_ERROR(evaluate(random_values(20, 2, 1), {ridge()}, KFold{}, {.metrics = {{"mine"}}}), "Metric::score");
}

TEST_CASE("notes, choices, train scores and permutations reach the result") {
    MadeUpRun run = reference_run("classes");
    inference::resolve_statistics(run.study, {});
    std::vector<metrics::ModelOutcomes> outcomes{{run.study, {"a", "a", Output::scores}}};
    for (std::size_t split = 0; split < run.tests.size(); ++split) {
        metrics::SplitOutcome outcome = run.outcome(split, run.tests[split], fixed(Numbers(rows, -1)));
        outcome.train_record = run.outcome(split, run.tests[split], model("classes.a")).record;
        outcome.notes.choices.push_back({"alpha", split < 10 ? "1" : "10", split >= 10});
        outcome.notes.warnings.assign(2, "slow");
        outcomes[0].add(outcome);
    }
    for (const double score : {0.2, 36.0 / rows, 0.9, undefined, 0.1}) {
        outcomes[0].add_permuted(score);
    }
    const Result result = inference::summarise(run.study, outcomes);
    const ModelResult& found = result.models[0];
    CHECK(found.permutation->p == 0.6);
    CHECK(max_difference(found.metric("accuracy").train_per_split, expected("accuracy.per_split")) < tolerance);
    CHECK(found.tuning[0].chosen[0].text == "10");
    CHECK(found.metric("precision").note == "the class is never predicted");
    for (const char* text : {"on 30 of 30 splits: slow", "alpha at the edge of its grid on 20 of 30",
                             "nearly never predicts the class 'yes'", "no score on 1 of 5 permutations"}) {
        CHECK_CONTAINS(all_warnings(result), text);
    }
}

TEST_CASE("more splits than one cube holds give the same statistics") {
    const MadeUpRun few = reference_run("values");
    const auto run_of = [&](std::size_t cycles) {
        Tests tests;
        for (std::size_t split = 0; split < cycles * few.tests.size(); ++split) {
            tests.push_back(few.tests[split % few.tests.size()]);
        }
        return MadeUpRun(expected("values.truth"), false, PlanKind::kfold, tests.size() / folds, tests);
    };
    MadeUpRun run = run_of(70);
    const auto cycling = [](std::size_t split, Index row) { return model("values.a")(split % (folds * repeats), row); };
    const MetricResult mae = run.summarise({cycling}, {.level = 0.9}).models[0].metric("mae");
    CHECK(difference(mae.estimate, expected("mae")[0]) < tolerance);
    // Both keep the predictions of the same 50 repeats.
    CHECK(max_difference(ends(mae), ends(run_of(9).summarise({cycling}, {.level = 0.9}).models[0].metric("mae"))) <
          tolerance);
    CHECK(mae.per_split.back() == mae.per_split[folds * repeats - 1]);
    CHECK(metrics::keeps_predictions(run.study, 0));
    CHECK_FALSE(metrics::keeps_predictions(run.study, run.tests.size() - 1));
}

TEST_CASE("a method that does not suit is refused with those that do") {
    MadeUpRun kfold = reference_run("classes");
    CHECK_ERROR(kfold.summarise({}, {.interval = "percentile"}), "These do: adaptive, corrected-t");
    CHECK_ERROR(kfold.summarise({}, {.interval = "wilson"}), "does not suit the kfold plan");
    CHECK_ERROR(kfold.summarise({}, {.interval = "conservative-z"}), "predictions alone");
    CHECK_ERROR(evaluate(random_values(20, 2, 1), {ridge()}, KFold{}, {.statistics = {.interval = "conservative-z"}}),
                "Holdout::test_share = 0.1");
    CHECK_ERROR(kfold.summarise({}, {.interval = "adaptiv"}), "Did you mean 'adaptive'");
    CHECK_ERROR(kfold.summarise({}, {.compare = "mcnemar"}), "does not suit");
    CHECK_ERROR(kfold.summarise({}, {.metric = "rmse"}), "does not suit 2 classes");
    CHECK_ERROR(kfold.summarise({model("classes.a")}, {.metric = "log_loss"}), "needs probabilities");
    CHECK_ERROR(kfold.summarise({}, {.level = 95}), "between 0 and 1");
    CHECK_ERROR(reference_run("values", PlanKind::bootstrap).summarise({}, {.interval = "block-t"}), "percentile");
    CHECK_ERROR(kfold.summarise({}, {.interval = "nested-cv"}), "predictions alone");

    const Result custom = reference_run("values", PlanKind::custom).summarise({model("values.a")});
    CHECK(std::isnan(custom.models[0].metric("mae").low));
    CHECK_CONTAINS(all_warnings(custom), "do not partition");
}

TEST_CASE("a named method on too few folds is warned of") {
    const auto warnings = [](std::size_t columns, const Plan& plan, const std::string& interval) {
        return all_warnings(evaluate(random_values(50, columns, 1), {ridge({.alpha = 0.1})}, plan,
                                     {.statistics = {.interval = interval}}));
    };
    for (const Plan& plan : std::vector<Plan>{KFold{5, 1}, LeaveOneOut{}, KFold{50, 4}}) {
        CHECK(warnings(5, plan, "").empty());
        CHECK_CONTAINS(warnings(5, plan, "adaptive"), "doubled");
    }
    CHECK(warnings(5, KFold{5, 4}, "adaptive").empty());
    CHECK_CONTAINS(warnings(35, Holdout{}, "corrected-t"), "35 features for 50 rows");
}

}  // namespace
}  // namespace foldspan::test
