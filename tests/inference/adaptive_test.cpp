#include "inference/made_up_run.hpp"
#include "resample/random.hpp"
#include "support/datasets.hpp"

#include <foldspan/evaluate.hpp>
#include <foldspan/intervals.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/trees.hpp>

#include <cmath>
#include <numeric>

namespace foldspan::test {
namespace {

/// Classes alternate by unit, and each unit has `size` rows.
MadeUpRun grouped_run(Index units, Index size, std::size_t folds, std::size_t repeats, Random& random) {
    std::vector<double> truth;
    std::vector<std::string> groups;
    for (Index row = 0; row < units * size; ++row) {
        truth.push_back(row / size % 2);
        groups.push_back(std::to_string(row / size));
    }
    std::vector<std::vector<Index>> tests(folds * repeats);
    std::vector<Index> order(units);
    std::iota(order.begin(), order.end(), Index{0});
    for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
        resample::shuffle(std::span(order), random);
        for (Index row = 0; row < truth.size(); ++row) {
            tests[repeat * folds + order[row / size] % folds].push_back(row);
        }
    }
    MadeUpRun run(truth, true, PlanKind::kfold, repeats, tests);
    if (size > 1) {
        data::set_groups(*run.observations, groups);
    }
    return run;
}

/// `wrong` has an entry for each repeat and row.
ModelResult with_errors(MadeUpRun& run, const std::vector<bool>& wrong) {
    const std::vector<double>& truth = run.study.observations->targets;
    const auto predict = [&](std::size_t split, Index row) {
        return (truth[row] == 1) != wrong[run.study.plan.repeat_of(split) * truth.size() + row] ? 1.0 : -1.0;
    };
    return run.summarise({predict}).models[0];
}

TEST_CASE("with fewer errors on the same units, a share's lower bound falls by a few points at most") {
    double worst = 0;
    for (std::uint64_t seed = 0; seed < 24; ++seed) {
        Random random(seed);
        MadeUpRun run = grouped_run(40 + random.below(40), seed % 3 == 0 ? 3 : 1, 10, 10, random);
        const std::size_t rows = run.study.observations->targets.size();
        // Some rows are nearly always wrong, and others now and then.
        std::vector<bool> wrong(10 * rows);
        std::vector<std::size_t> errors;
        for (std::size_t row = 0; row < rows; ++row) {
            const double rate = random.uniform() < 0.06 ? 0.9 : 0.01;
            for (std::size_t at = row; at < wrong.size(); at += rows) {
                if (random.uniform() < rate) {
                    wrong[at] = true;
                    errors.push_back(at);
                }
            }
        }
        resample::shuffle(std::span(errors), random);
        std::map<std::string, double> highest;
        for (;;) {
            const ModelResult result = with_errors(run, wrong);
            for (const char* name : {"accuracy", "recall", "precision", "f1", "balanced_accuracy"}) {
                worst = std::max(worst, highest[name] - result.metric(name).low);
                highest[name] = std::max(highest[name], result.metric(name).low);
            }
            if (errors.empty()) {
                break;
            }
            for (std::size_t left = errors.size() * 3 / 4; errors.size() > left; errors.pop_back()) {
                wrong[errors.back()] = false;
            }
        }
    }
    MESSAGE("the largest fall: ", worst);
    CHECK(worst < 0.05);
}

TEST_CASE("large groups whose rows err independently give the interval of independent rows") {
    Random random(1);
    MadeUpRun run = grouped_run(2000, 25, 5, 2, random);
    constexpr std::size_t rows = 50'000;
    std::vector<bool> wrong(2 * rows);
    for (std::size_t row = 0; row < rows; ++row) {
        wrong[row] = wrong[rows + row] = random.uniform() < 0.1;
    }
    const MetricResult accuracy = with_errors(run, wrong).metric("accuracy");
    CHECK((accuracy.high - accuracy.low) / (2 * 1.96 * std::sqrt(0.1 * 0.9 / rows)) ==
          doctest::Approx(1).epsilon(0.05));
}

TEST_CASE("copies of each row under one group change no interval") {
    constexpr std::size_t copies = 5;
    for (const Dataset& data : {random_values(60, 4, 1), random_classes(60, 4, 2, 1)}) {
        std::vector<Index> sources(60 * copies);
        for (Index row = 0; row < 60 * copies; ++row) {
            sources[row] = row / copies;
        }
        const std::vector<double> targets = gather<double>(data.observations().targets, sources);
        const Matrix features = gather(data.features(), sources);
        const bool has_classes = data.task() == Task::classification;
        const Dataset copied =
            (has_classes ? classes_of(features, {targets.begin(), targets.end()}) : values_of(features, targets))
                .grouped_by(std::vector<int>(sources.begin(), sources.end()));
        const Model model = has_classes ? plsda({2}) : pls({2});
        for (const std::string interval : {"adaptive", "nested-cv"}) {
            const auto result = [&](const Dataset& which) {
                return evaluate(which, {model}, KFold{5, 4}, {.statistics = {.interval = interval}}).models[0];
            };
            const ModelResult plain = result(data);
            const ModelResult found = result(copied);
            for (const std::string name :
                 has_classes ? std::array{"accuracy", "mcc", "auc"} : std::array{"rmse", "mae", "r2"}) {
                INFO(interval, " ", name);
                const double width = plain.metric(name).high - plain.metric(name).low;
                CHECK(max_difference(ends(found.metric(name)), ends(plain.metric(name))) < 0.002 * width);
            }
        }
    }
}

TEST_CASE("a few rows that carry most of the error are named") {
    const Dataset clean = random_values(80, 3, 2);
    const auto warnings = [&](double outlier) {
        std::vector<double> targets = clean.observations().targets;
        targets[17] += outlier;
        const Rows features = clean.features();
        return all_warnings(evaluate(Dataset::regression(view(features.data, 80, 3), targets), {ridge({.alpha = 1})}));
    };
    CHECK(warnings(0).empty());
    CHECK_CONTAINS(warnings(20), "comes from row 17 (counted from 0).");
}

TEST_CASE("a log loss from probabilities of 0 has a note") {
    const Result result = evaluate(random_classes(40, 3, 2, 1), {forest({.trees = 3}), baseline()}, KFold{4, 2});
    CHECK_CONTAINS(result.models[0].metric("log_loss").note, "probabilities of 0");
    CHECK(result.models[1].metric("log_loss").note.empty());
}

TEST_CASE("scores and losses that contradict themselves are refused") {
    CHECK_ERROR(score_interval({.scores = {1, 2, 3}, .units = 30, .folds = 2}), "not whole repeats");
    CHECK_ERROR(score_interval({.scores = {1, 2}, .folds = 2}), "SplitScores::units");
    CHECK_ERROR(score_interval({.scores = {1, 2}, .plan = PlanKind::holdout, .units = 30}), "test_share");
    CHECK_ERROR(score_interval({.scores = {1, 2}, .units = 30, .folds = 2, .are_shares = true}),
                "score 1 (from 0) is 2");
    CHECK_ERROR(score_interval({.scores = {1, 2}, .units = 30, .folds = 2}, 95), "level");
    CHECK_ERROR(score_difference({{1, 2}, PlanKind::kfold, 30, 2}, {{1, 2, 3, 4}, PlanKind::kfold, 30, 2}),
                "same splits");
    CHECK_ERROR(loss_interval({{1, 2}, {0}, {0, 1}}), "one of each");
    CHECK_ERROR(loss_interval({{1, undefined}, {0, 1}, {0, 1}}), "loss 1 (from 0) is nan");
    CHECK_ERROR(loss_interval({{1, 2, 3}, {0, 1, 0}, {0, 1, 1}}), "unit 0 in a second fold");
    CHECK_ERROR(loss_interval({{1, 2}, {0, 1}, {0, 0}}), "not from k-fold");
    CHECK_ERROR(loss_difference({{1, 2}, {0, 1}, {0, 1}}, {{1, 2}, {1, 0}, {0, 1}}, Task::regression), "same order");
    CHECK_CONTAINS(loss_interval({{1, 2, 4}, {0, 1, 2}, {0, 1, 1}}).note, "assumed");
    CHECK(score_interval({{1, 1, 1, 1}, PlanKind::kfold, 30, 2, undefined, true}).low < 0.9);
}

}  // namespace
}  // namespace foldspan::test
