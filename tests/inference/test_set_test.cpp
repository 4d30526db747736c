#include "data/observations.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/test_set/bootstrap.hpp"
#include "metrics/scorer.hpp"
#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/reference.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/json.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/score.hpp>

#include <cmath>
#include <numbers>

namespace foldspan {
namespace {

using test::max_difference;
using test::Reference;

template <class Ends>
std::vector<double> ends(const Ends& interval) {
    return {interval.low, interval.high};
}

/// Adds a model that gives these probabilities of class 1.
void add_model(PredictionTable& table, const std::string& name, const std::vector<double>& truth,
               const std::vector<double>& probabilities) {
    table.classes = {"0", "1"};
    for (std::size_t row = 0; row < truth.size(); ++row) {
        table.model.push_back(name);
        table.truth.push_back(truth[row]);
        table.prediction.push_back(probabilities[row] > 0.5 ? 1 : 0);
        table.probabilities.insert(table.probabilities.end(), {1 - probabilities[row], probabilities[row]});
    }
}

PredictionTable two_models() {
    const Reference reference("test_set");
    PredictionTable table;
    add_model(table, "a", reference.numbers("truth"), reference.numbers("a"));
    add_model(table, "b", reference.numbers("truth"), reference.numbers("b"));
    return table;
}

/// Alternating classes, of which the first `errors` are missed.
PredictionTable with_errors(std::size_t rows, std::size_t errors) {
    PredictionTable table{.classes = {"0", "1"}};
    for (std::size_t row = 0; row < rows; ++row) {
        table.truth.push_back(static_cast<double>(row % 2));
        table.prediction.push_back(static_cast<double>((row < errors ? row + 1 : row) % 2));
    }
    return table;
}

Result scored(const PredictionTable& table, const Statistics& statistics = {}) {
    return score(table, {.statistics = statistics});
}

TEST_CASE("binomial intervals match statsmodels, for each class too") {
    const Reference reference("test_set");
    for (const std::string method : {"wald", "wilson", "clopper-pearson"}) {
        CAPTURE(method);
        const ModelResult model = scored(two_models(), {.level = 0.9, .interval = method}).models[0];
        for (const std::string name : {"accuracy", "precision", "recall", "fpr"}) {
            CHECK(model.metric(name).method == method);
            CHECK(max_difference(ends(model.metric(name)), reference.numbers(std::string(name).append(".") + method)) <
                  1e-12);
        }
        CHECK(max_difference(ends(model.per_class[0].precision), reference.numbers("precision_of_0." + method)) <
              1e-12);
        CHECK(model.metric("mcc").method == "bca");
    }
}

TEST_CASE("one error in fifty, by each binomial interval") {
    const auto error_rate = [](const std::string& method) {
        return ends(scored(with_errors(50, 1), {.interval = method}).models[0].metric("error_rate"));
    };
    CHECK(max_difference(error_rate("wald"), std::vector{0.0, 0.0588}) < 1e-5);
    CHECK(max_difference(error_rate(""), std::vector{0.00354, 0.10495}) < 1e-5);
    CHECK(max_difference(error_rate("clopper-pearson"), std::vector{0.00051, 0.10647}) < 1e-5);
}

TEST_CASE("DeLong's interval and test match pROC") {
    const Reference reference("test_set_r");
    const Result result = scored(two_models(), {.level = 0.9, .interval = "delong", .compare = "delong"});
    CHECK(max_difference(ends(result.models[0].metric("auc")), reference.numbers("auc.delong")) < 1e-12);
    CHECK(result.models[0].metric("accuracy").method == "wilson");
    const Comparison& comparison = result.comparisons.at(0);
    CHECK(comparison.metric == "auc");
    CHECK(test::difference(comparison.p, reference.number("delong.p")) < 1e-14);
    CHECK(max_difference(ends(comparison), reference.numbers("delong.interval")) < 1e-12);
}

TEST_CASE("McNemar's tests match statsmodels") {
    const Reference reference("test_set");
    for (const std::string name : {"mcnemar", "mcnemar-chi2"}) {
        const Comparison rights = scored(two_models(), {.compare = name}).comparisons.at(0);
        const Comparison wrongs = scored(two_models(), {.compare = name, .metric = "error_rate"}).comparisons.at(0);
        CHECK(test::difference(rights.p, reference.number(name)) < 1e-14);
        CHECK(rights.low > 0);
        CHECK(rights.low < rights.difference);
        CHECK(wrongs.p == rights.p);
        CHECK(wrongs.high == -rights.low);
    }
    CHECK(inference::mcnemar_exact_p({1, 7, 20}) == doctest::Approx(0.0703125));
    CHECK(inference::mcnemar_chi_square_p({1, 7, 20}) == doctest::Approx(0.0771).epsilon(1e-5));
    CHECK(inference::mcnemar_chi_square_p({3, 3, 20}) == 1);
}

TEST_CASE("basic and BCa intervals from SciPy's replicates equal SciPy's") {
    const Reference reference("test_set");
    const std::vector<double>& replicates = reference.numbers("few.replicates");
    const double estimate = reference.number("few.estimate");
    const double skew = inference::acceleration(reference.numbers("few.jackknife"));
    CHECK(max_difference(ends(inference::bca_interval(estimate, replicates, skew, 0.9)), reference.numbers("few.bca")) <
          1e-12);
    CHECK(max_difference(ends(inference::basic_interval(estimate, replicates, 0.9)), reference.numbers("few.basic")) <
          1e-12);
    CHECK(std::isnan(inference::bca_interval(-1, replicates, skew, 0.9).low));
}

TEST_CASE("bootstraps of a test set match SciPy and boot, up to the noise of resampling") {
    const Reference scipy("test_set");
    const Reference boot("test_set_r");
    const PredictionTable values{.truth = scipy.numbers("targets"), .prediction = scipy.numbers("predicted")};
    for (const std::string method : {"percentile", "basic", "bca"}) {
        CAPTURE(method);
        // The methods differ from each other by several times these tolerances.
        const Statistics statistics{.level = 0.9, .interval = method, .metric = "auc", .resamples = 50'000};
        const Result classes = scored(two_models(), statistics);
        CHECK(max_difference(ends(classes.models[0].metric("auc")), scipy.numbers("auc." + method)) < 0.0015);
        CHECK(max_difference(ends(classes.comparisons.at(0)), scipy.numbers("auc_lead.percentile")) < 0.0015);
        const ModelResult model = scored(values, {.level = 0.9, .interval = method, .resamples = 50'000}).models[0];
        CHECK(model.metric("mse").method == method);
        CHECK(max_difference(ends(model.metric("mse")), scipy.numbers("mse." + method)) < 0.012);
        CHECK(max_difference(ends(model.metric("mae")), boot.numbers("mae." + method)) < 0.004);
    }
}

TEST_CASE("where nothing varies, a bootstrap gives way to Wilson's interval and says so") {
    const ModelResult model = scored(with_errors(12, 0), {.interval = "bca"}).models[0];
    CHECK(max_difference(ends(model.metric("accuracy")), std::vector{0.7575, 1.0}) < 1e-4);
    CHECK(model.metric("accuracy").method == "wilson");
    CHECK_CONTAINS(model.metric("accuracy").note, "replaces bca");
    CHECK(model.metric("mcc").low < 0.6);
    CHECK(model.per_class[0].f1.low < 0.8);
}

TEST_CASE("models that never differ get p = 1 and an interval with a width") {
    const Reference reference("test_set");
    PredictionTable table;
    add_model(table, "a", reference.numbers("truth"), reference.numbers("a"));
    add_model(table, "twin", reference.numbers("truth"), reference.numbers("a"));
    for (const std::string name : {"paired-bootstrap", "mcnemar", "mcnemar-chi2", "delong"}) {
        CAPTURE(name);
        const Comparison comparison = scored(table, {.compare = name}).comparisons.at(0);
        CHECK(comparison.p == 1);
        CHECK(comparison.note == "identical predictions");
        CHECK(comparison.low < -0.02);
        CHECK(comparison.high > 0.02);
    }
}

TEST_CASE("copies in a group add no certainty, and methods for independent rows are refused") {
    const PredictionTable single = with_errors(40, 9);
    PredictionTable copies{.classes = single.classes};
    for (std::size_t line = 0; line < 5 * single.truth.size(); ++line) {
        copies.truth.push_back(single.truth[line / 5]);
        copies.prediction.push_back(single.prediction[line / 5]);
        copies.group.push_back(std::to_string(line / 5));
    }
    const MetricResult grouped = scored(copies).models[0].metric("accuracy");
    CHECK(grouped.method == "bca");
    CHECK(max_difference(ends(grouped), ends(scored(single, {.interval = "bca"}).models[0].metric("accuracy"))) <
          1e-12);
    for (const std::string method : {"wald", "wilson", "clopper-pearson", "delong"}) {
        CHECK_ERROR(scored(copies, {.interval = method}), "bca, percentile and basic");
    }
    CHECK_ERROR(scored(copies, {.compare = "mcnemar"}), "paired-bootstrap");
}

TEST_CASE("a method that does not suit one test set is refused with those that do") {
    CHECK_ERROR(scored(two_models(), {.interval = "adaptive"}), "wilson, wald, clopper-pearson");
    CHECK_ERROR(scored(two_models(), {.compare = "mcnemar", .metric = "mcc"}), "paired-bootstrap");
    CHECK_ERROR(scored(with_errors(10, 2), {.interval = "delong"}), "does not suit");
    CHECK_ERROR(scored({.truth = {1, 2, 4}, .prediction = {1.5, 2, 3}}, {.interval = "wilson"}), "bca");
}

TEST_CASE("tiny test sets get notes in place of false intervals") {
    const MetricResult one_row = scored({.truth = {2}, .prediction = {2.5}}).models[0].metric("mae");
    CHECK(one_row.estimate == 0.5);
    CHECK(std::isnan(one_row.low));
    CHECK_CONTAINS(one_row.note, "two or more");

    PredictionTable table;
    add_model(table, "a", {0, 0, 0, 0, 1}, {0.1, 0.7, 0.2, 0.4, 0.6});
    CHECK_CONTAINS(scored(table).models[0].metric("auc").note, "undefined on");
    CHECK_CONTAINS(scored(table, {.interval = "delong"}).models[0].metric("auc").note, "two rows of each class");
}

/// Errors with a long tail, so that BCa has something to correct.
PredictionTable skewed_errors(std::size_t rows) {
    Random random(4, "skewed");
    PredictionTable table{.truth = std::vector<double>(rows, 1)};
    for (std::size_t row = 0; row < rows; ++row) {
        table.prediction.push_back(1 + std::exp(2 * resample::normal(random)));
    }
    return table;
}

TEST_CASE("among many units, a jackknife of parts gives the acceleration of the full one") {
    const PredictionTable table = skewed_errors(20'000);
    metrics::StudyInfo study;
    study.observations = std::make_shared<Observations>(data::observe_values(table.truth));
    metrics::SplitOutcome outcome;
    outcome.held_out = {{}, table.prediction, table.prediction};
    std::vector<double> negated;  // For a mean, leaving a row out moves the score against that row's loss.
    for (Index row = 0; row < table.truth.size(); ++row) {
        outcome.held_out.rows.push_back(row);
        negated.push_back(-table.prediction[row]);
    }
    study.plan = {.summary = {.splits = 1}, .repeat_starts = {0, 1}};
    study.statistics.resamples = 16;
    metrics::Scorer(study.observations->labels(), Output::values, {}, study.cpu).score(outcome);
    metrics::ModelOutcomes outcomes(study, {});
    outcomes.add(outcome);
    inference::TestSetBootstrap bootstrap(study, outcomes, {0});
    bootstrap.run_jackknife();
    const std::vector<double> left_out = bootstrap.jackknife(metrics::measure_of(metrics::MetricId::mae));
    CHECK(left_out.size() < 1000);
    CHECK(inference::acceleration(negated) > 0.03);
    CHECK(std::abs(inference::acceleration(left_out) - inference::acceleration(negated)) < 0.015);
}

TEST_CASE("the level for weighted rows is that of Student's quantile, on Satterthwaite's degrees of freedom") {
    // Influences of 1, -1 and 0 have 2 * 2^2 / 2 = 4 degrees of freedom, whose 97.5% quantile is 2.776445 in tables.
    const double expected = std::erf(2.776445 / std::numbers::sqrt2);
    CHECK(test::difference(inference::student_level({4, 6, 5, 5}, 0.95), expected) < 1e-7);
    CHECK(test::difference(inference::student_level({5, 5, 5}, 0.95), 0.95) < 1e-7);
}

TEST_CASE("a test set's results are the same on any threads, and follow the seed") {
    for (const PredictionTable& table : {two_models(), skewed_errors(3000)}) {
        const auto json = [&](std::size_t threads, std::uint64_t seed) {
            Result result = score(table, {.statistics = {.seed = seed}, .threads = threads});
            result.run = {};
            result.statistics.seed = 0;
            return to_json(result);
        };
        CHECK(json(1, 0) == json(2, 0));
        CHECK(json(1, 0) == json(7, 0));
        CHECK(json(1, 0) != json(1, 1));
    }
}

TEST_CASE("a caller's metric gets the interval of the built-in one that it copies") {
    Metric copy = metric("brier");
    copy.name = "copy";
    const ModelResult model = score(two_models(), {.metrics = {copy}}).models[0];
    CHECK(max_difference(ends(model.metric("copy")), ends(model.metric("brier"))) < 1e-9);
}

TEST_CASE("refits against a test set take in its noise, unless asked not to") {
    const Dataset train = test::random_values(300, 3, 1);
    const TestSet plan{test::random_values(60, 3, 2), 200};
    const auto mae = [&](const Plan& used, const std::string& interval) {
        return evaluate(train, {ridge()}, used, {.statistics = {.interval = interval}}).models[0].metric("mae");
    };
    const MetricResult fixed = mae(TestSet{plan.data}, "percentile");
    const MetricResult both = mae(plan, "");
    const MetricResult training = mae(plan, "training-only");
    CHECK(max_difference(ends(training), ends(inference::percentile_interval(training.per_split, 0.95))) == 0);
    CHECK(training.note == "training variability only");
    // The two sources of noise are about independent, so their variances add.
    const double expected = std::hypot(fixed.high - fixed.low, training.high - training.low);
    CHECK(both.high - both.low == doctest::Approx(expected).epsilon(0.1).scale(0));
    CHECK(both.high - both.low > 3 * (training.high - training.low));
    CHECK_ERROR(mae(plan, "bca"), "percentile and training-only");

    const Result pair = evaluate(train, {ridge(), pls({.components = 1})}, plan);
    const double lead = pair.models[0].metric("rmse").estimate - pair.models[1].metric("rmse").estimate;
    CHECK(test::difference(pair.comparisons.at(0).difference, lead) < 1e-12);
}

TEST_CASE("refits beyond those whose predictions are kept still move the interval") {
    // Each refit misses every row by its own number, and only the first 2000 are kept.
    PredictionTable table{.plan = PlanKind::test};
    for (Index refit = 0; refit < 4000; ++refit) {
        for (Index row = 0; row < 2; ++row) {
            table.truth.push_back(row);
            table.prediction.push_back(row + refit);
            table.repeat.push_back(refit);
        }
    }
    CHECK(max_difference(ends(scored(table).models[0].metric("mae")), std::vector{100.0, 3900.0}) < 1.5);
}

TEST_CASE("BBC-CV takes back what picking the best of many guessers seems to gain") {
    double picked = 0;
    double corrected = 0;
    int covered = 0;
    constexpr int data_sets = 40;
    for (int seed = 0; seed < data_sets; ++seed) {
        Random random(static_cast<std::uint64_t>(seed), "guessers");
        PredictionTable table{.classes = {"0", "1"}};
        for (Index line = 0; line < 12 * 60; ++line) {
            table.model.push_back(std::to_string(line / 60));
            table.fold.push_back(line % 5);
            table.truth.push_back(line % 2);
            table.prediction.push_back(random.below(2));
        }
        const Result result = scored(table);
        const Winner& winner = result.winner.value();
        picked += result.models.at(std::stoul(winner.model)).metric("accuracy").estimate / data_sets;
        corrected += winner.estimate / data_sets;
        covered += winner.low <= 0.5 && 0.5 <= winner.high ? 1 : 0;
    }
    CHECK(picked > 0.59);
    CHECK(std::abs(corrected - 0.5) < 0.02);
    CHECK(covered >= 37);
}

TEST_CASE("BBC-CV leaves a clear winner's score as it is") {
    for (const std::string name : {"accuracy", "mcc", "auc"}) {
        const Result result = evaluate(test::random_classes(120, 4, 2, 3), {baseline(), ridge().named("ridge")},
                                       KFold{5, 3}, {.statistics = {.metric = name}});
        const double own = result.models[1].metric(name).estimate;
        CHECK(result.winner.value().model == "ridge");
        CHECK(result.winner->estimate <= own);
        CHECK(result.winner->estimate > own - 0.01);
        CHECK(result.winner->low <= result.models[1].metric(name).low);
    }
}

}  // namespace
}  // namespace foldspan
