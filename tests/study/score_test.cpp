#include "support/check.hpp"
#include "support/datasets.hpp"
#include "support/files.hpp"

#include <foldspan/csv.hpp>
#include <foldspan/json.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/predict.hpp>
#include <foldspan/score.hpp>
#include <foldspan/trees.hpp>

#include <cmath>
#include <sstream>

namespace foldspan {
namespace {

struct Run {
    Result result;
    PredictionTable table;
};

PredictionTable read_text(const std::string& csv, const PredictionFileOptions& options = {}) {
    const test::TempFolder folder;
    return read_predictions(folder.write("p.csv", csv), options);
}

Result score_text(const std::string& csv, const PredictionFileOptions& options = {}) {
    return score(read_text(csv, options));
}

/// Where the default would add folds, which score() cannot, a method that needs none.
Statistics without_added_folds(const Plan& plan, Statistics statistics = {}) {
    const auto* holdout = std::get_if<Holdout>(&plan);
    const auto* custom = std::get_if<CustomSplits>(&plan);
    if (std::holds_alternative<Bootstrap>(plan) || std::holds_alternative<LeaveOneOut>(plan) ||
        (custom != nullptr && custom->folds.size() > 1)) {
        statistics.interval = "adaptive";
    } else if (holdout != nullptr && holdout->repeats > 1) {
        statistics.interval = statistics.compare = "corrected-t";
    }
    return statistics;
}

/// Evaluates, and reads the predictions back from their file.
Run run(const Dataset& data, const std::vector<Model>& models, const Plan& plan, const Statistics& statistics = {}) {
    std::ostringstream csv;

    Result result = evaluate(data, models, plan, {.statistics = statistics, .on_predictions = predictions_writer(csv)});
    return {std::move(result), read_text(csv.str())};
}

/// All that predictions alone can give, to the last digit.
std::string statistics_of(const Result& full) {
    Result kept{.statistics = full.statistics, .comparisons = full.comparisons, .winner = full.winner};
    kept.plan = {full.plan.kind, full.plan.splits, full.plan.repeats, full.plan.folds};
    for (const ModelResult& model : full.models) {
        ModelResult& copy =
            kept.models.emplace_back(ModelResult{model.name, {}, model.metrics, model.per_class, model.confusion});
        copy.failed_splits = model.failed_splits;
        for (MetricResult& metric : copy.metrics) {
            metric.point632 = metric.point632_plus = undefined;
        }
        for (ClassResult& entry : copy.per_class) {
            entry.support = full.plan.kind == PlanKind::holdout ? 0 : entry.support;
        }
    }
    return to_json(kept);
}

/// Empty if the two agree; else the first difference, with what leads up to it.
std::string first_difference(const Result& a, const Result& b) {
    const std::string first = statistics_of(a);
    const std::string second = statistics_of(b);
    const auto place = static_cast<std::size_t>(std::ranges::mismatch(first, second).in1 - first.begin());
    const std::size_t start = place - std::min<std::size_t>(place, 150);
    return first == second ? "" : first.substr(start, 200) + "\nagainst\n" + second.substr(start, 200);
}

Dataset in_uneven_groups(const Dataset& data) {
    std::vector<int> groups;
    for (std::size_t row = 0; row < data.features().rows; ++row) {
        groups.push_back(static_cast<int>(row * 2 / 5));
    }
    return data.grouped_by(groups);
}

CustomSplits as_custom(const Dataset& data, const Plan& plan) {
    const auto splits = std::make_shared<std::vector<std::vector<Split>>>();
    CustomSplits custom{.make = [splits](std::size_t repeat, std::size_t fold) { return (*splits)[repeat][fold]; }};
    for_each_split(data, plan, 5, [&](std::size_t repeat, std::size_t /*fold*/, const Split& split) {
        splits->resize(repeat + 1);
        splits->back().push_back(split);
        custom.folds.resize(repeat + 1);
        ++custom.folds.back();
    });
    return custom;
}

void check_every_plan(const Dataset& data, const Dataset& test_set, const std::vector<Model>& models) {
    const std::vector<Plan> plans{KFold{5, 6},
                                  LeaveOneOut{},
                                  Holdout{0.3, 6},
                                  Holdout{0.3, 1},
                                  Forward{4, 1},
                                  Bootstrap{40},
                                  TestSet{test_set},
                                  TestSet{test_set, 12},
                                  as_custom(data, KFold{4, 2}),
                                  as_custom(data, Forward{3})};
    for (std::size_t i = 0; i < plans.size(); ++i) {
        CAPTURE(i);
        const Statistics statistics = without_added_folds(plans[i], {.seed = 3, .level = 0.9, .resamples = 200});
        const Run done = run(data, models, plans[i], statistics);
        CHECK(first_difference(done.result, score(done.table, {.statistics = statistics})) == "");
    }
}

TEST_CASE("scoring a run's predictions gives the run's numbers, for every plan") {
    const std::vector<Model> models{ridge(), forest({.trees = 3})};
    SUBCASE("two classes") {
        check_every_plan(test::random_classes(60, 4, 2, 1, 1), test::random_classes(30, 4, 2, 2, 1), models);
    }
    SUBCASE("three classes in groups") {
        check_every_plan(in_uneven_groups(test::random_classes(60, 4, 3, 1, 1)),
                         in_uneven_groups(test::random_classes(30, 4, 3, 2, 1)), models);
    }
    SUBCASE("values, one model with prediction intervals") {
        check_every_plan(test::random_values(40, 4, 1), test::random_values(20, 4, 2),
                         {with_prediction_intervals(ridge(), {0.8, IntervalMethod::cv_plus, 3}), baseline()});
    }
}

TEST_CASE("the positive class of a run holds where the test set has another rarer class") {
    const auto data = [](const std::vector<int>& labels) {
        Random random(labels.size());
        return test::classes_of(test::normal_matrix(labels.size(), 2, random), labels);
    };
    const Run done = run(data({5, 5, 7, 7, 7, 7, 7, 7}), {ridge()}, TestSet{data({5, 5, 5, 7})});
    CHECK(score(done.table).data.positive == "5");
    CHECK(first_difference(done.result, score(done.table)) == "");
}

TEST_CASE("a split that a model lacks counts as failed, as it did in the run") {
    const Model fickle = make_model({.identity = "fickle", .regression = Output::values},
                                    [](const Training&, Context& context) -> Predictor {
                                        if (context.random.below(4) == 0) {
                                            throw Error("not today");
                                        }
                                        return [](Rows features, MutableRows out) {
                                            for (std::size_t row = 0; row < out.rows; ++row) {
                                                out[row][0] = features[row][0];
                                            }
                                        };
                                    });
    for (const std::vector<Model>& models : {std::vector{fickle, ridge()}, std::vector{fickle}}) {
        const Run done = run(test::random_values(50, 3, 1), models, KFold{5, 4});
        REQUIRE(done.result.models[0].failed_splits > 0);
        CHECK(first_difference(done.result, score(done.table)) == "");
    }
}

TEST_CASE("without a plan column, the plan is worked out from the splits") {
    const Dataset data = in_uneven_groups(test::random_values(80, 3, 1));
    const Dataset test_set = test::random_values(20, 3, 2);
    for (const Plan& plan : std::vector<Plan>{KFold{5, 4}, LeaveOneOut{}, Holdout{0.3, 8}, Forward{4}, Bootstrap{40},
                                              TestSet{test_set}, TestSet{test_set, 5}}) {
        Run done = run(data, {ridge(), baseline()}, plan, without_added_folds(plan));
        CAPTURE(to_string(done.result.plan.kind));
        done.table.plan.reset();
        CHECK(first_difference(done.result, score(done.table, {.statistics = without_added_folds(plan)})) == "");
    }
}

TEST_CASE("folds need no row or n_train column, nor any order of lines") {
    Run done = run(in_uneven_groups(test::random_classes(60, 3, 2, 1, 1)), {ridge(), baseline()}, KFold{5, 6});
    PredictionTable& table = done.table;
    table.plan.reset();
    table.train_rows.clear();
    const auto check_interval = [&](const Result& result, std::size_t model) {
        CHECK(result.plan.kind == PlanKind::kfold);
        // Without their numbers, the rows are summed in another order.
        CHECK(std::abs(result.models[model].metric("mcc").low - done.result.models[0].metric("mcc").low) < 1e-13);
        CHECK(std::abs(result.comparisons.at(0).p / done.result.comparisons.at(0).p - 1) < 1e-12);
    };

    PredictionTable reversed = table;
    const auto reverse = [](auto&... columns) { (std::ranges::reverse(columns), ...); };
    reverse(reversed.truth, reversed.prediction, reversed.model, reversed.repeat, reversed.fold, reversed.row,
            reversed.group);
    reversed.scores.clear();
    check_interval(score(reversed), 1);

    table.row.clear();
    const Result without_rows = score(table);
    check_interval(without_rows, 0);
    CHECK(without_rows.data.rows == 60);
    CHECK(!without_rows.winner);
}

TEST_CASE("truth and prediction alone are one test set") {
    const Result classes = score_text("truth,prediction\n0,0\n0,0\n0,0\n0,1\n1,1\n1,1\n1,0\n0,0\n0,0\n1,1\n");
    CHECK(classes.plan.kind == PlanKind::test);
    CHECK(classes.data.positive == "1");
    CHECK(classes.models.at(0).name == "p");
    CHECK(classes.models[0].metric("accuracy").estimate == doctest::Approx(0.8));
    CHECK(classes.models[0].metric("mcc").estimate == doctest::Approx(0.583333));
    CHECK(classes.models[0].per_class.at(0).support == 6);
    CHECK_CONTAINS(classes.models[0].metric("auc").note, "only labels");

    const ModelResult values = score_text("truth,prediction\n0,0.5\n2.5,2\n5,5.5\n10,11\n").models.at(0);
    CHECK(values.metric("mae").estimate == doctest::Approx(0.625));
    CHECK(values.metric("r2").estimate == doctest::Approx(0.968));
    CHECK(std::isnan(values.metric("mape").estimate));
    CHECK(score_text("truth,prediction\n1,2\n2,2\n3,2\n").models.at(0).metric("r2").estimate == 0);
}

TEST_CASE("other tools' habits are understood") {
    SUBCASE("one score column serves two classes, in the direction given") {
        const std::string csv = "truth,prediction,score_1\n0,1,.9\n0,0,.4\n1,1.0,.6\n1,0,.1\n";
        CHECK(score_text(csv).models[0].metric("auc").estimate == 0.25);
        CHECK(score_text(csv, {.positive = "0"}).models[0].metric("auc").estimate == 0.25);
        const ModelResult model = score_text("truth,prediction,prob_yes\nno,no,.2\nyes,yes,.6\n").models[0];
        CHECK(model.metric("brier").estimate == doctest::Approx(0.1));
    }
    SUBCASE("the positive class is the option's, else the column's, else the rarer one") {
        const std::string csv = "truth,prediction,positive\na,a,a\na,b,a\nb,b,a\n";
        CHECK(score_text(csv, {.positive = "b"}).data.positive == "b");
        CHECK(score_text(csv).data.positive == "a");
        CHECK(score_text(csv, {.ignore = {"positive"}}).data.positive == "b");
    }
    SUBCASE("a test set of one class has no AUC") {
        const Result result = score_text("truth,prediction,score_1\n1,1,.9\n1,1,.4\n1,1,.6\n");
        CHECK(std::isnan(result.models[0].metric("auc").estimate));
        CHECK(result.models[0].metric("accuracy").estimate == 1);
    }
    SUBCASE("other column names, named folds, rows from 1 and a filter") {
        const Result result = score_text(
            "obs,pred,row,fold,size,note\n1.5,1,1,Fold1,big,x\n2.5,2,2,Fold2,big,x\n3.5,3,3,Fold1,big,x\n"
            "4.5,5,4,Fold2,big,x\n9.5,0,1,Fold1,small,x\n",
            {.truth = "obs", .prediction = "pred", .where = {{"size", {"big"}}}});
        CHECK(result.plan.kind == PlanKind::kfold);
        CHECK(result.models[0].metric("bias").per_split == std::vector{-0.5, 0.0});
        CHECK(std::ranges::count(result.data.notices, "These columns are not used: note.") == 1);
    }
    SUBCASE("probabilities in the prediction column and a stray class get warnings, and divided groups stop") {
        CHECK_CONTAINS(score_text("truth,prediction\n0,.2\n1,.7\n").warnings.at(0), "prob_1");
        CHECK_CONTAINS(score_text("truth,prediction\na,a\nb,b\na,c\n").warnings.at(0), "never the truth: c");
        CHECK_ERROR(score_text("fold,group,truth,prediction\n0,g,1,1.5\n0,h,2,2\n1,g,3,3\n1,h,4,4\n"),
                    "only some rows of a group");
    }
}

TEST_CASE("a bad file of predictions is refused with its place") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"truth,predicted\n1,2\n", "PredictionFileOptions::prediction"},
        {"truth,prediction\n1.5,2.5\n2.5,\n", "line 3: the prediction is missing"},
        {"truth,prediction\na,a\nb,\n", "line 3: the prediction is missing"},
        {"truth,prediction\n1.5,2.5\n2.5,oops\n3.5,1\n", "line 3, column 2"},
        {"truth,prediction\nyes,1\nno,0\n", "share no class"},
        {"truth,prediction,prob_a,prob_b\na,a,.9,.1\nb,b,.9,.6\n", "line 3: the probabilities sum to 1.5"},
        {"truth,prediction,prob_b\na,a,.1\nb,b,60\n", "line 3: the probabilities"},
        {"truth,prediction,score_a,score_b\na,a,1,0\nb,b,,1\n", "line 3: class 'a' has no finite score"},
        {"truth,prediction,score_a,score_b\na,a,1,0\nb,b,,\n", "line 3: 'p' gives only a prediction here"},
        {"truth,prediction,score_a,score_b\na,a,1,0\nc,b,0,1\n", "no column 'score_c'"},
        {"truth,prediction,low,high\n1,1,0,2\n2,2,3,1\n", "line 3: the interval runs from 3 to 1"},
        {"row,truth,prediction\n0,1,1.5\n0,1,2\n", "line 3: 'p' predicts this row a second time"},
        {"fold,row,truth,prediction\n0,0,1,1.5\n1,0,2,2\n", "line 3: the truth differs from that of"},
        {"model,truth,prediction\nm,1,1.5\nm,2,2\nn,1,1\n", "line 4: 'n' has 1 line, but 'm' has 2"},
        {"model,truth,prediction\nm,1,1.5\nm,2,2\nn,2,1\nn,1,1\n", "same order"},
        {"model,row,truth,prediction\nm,0,1,1.5\nm,1,2,2\nn,0,1,1\nn,2,2,1\n", "line 3: 'n' does not predict this row"},
        {"fold,truth,prediction\n0,1,1.5\n,2,2\n", "line 3, column 1 ('fold'): the cell is empty"},
        {"n_train,truth,prediction\n5,1,1.5\n-5,2,2\n", "line 3, column 1 ('n_train'): expected a whole number"},
        {"plan,truth,prediction\nkfolds,1,1.5\n", "Did you mean 'kfold'"},
        {"plan,truth,prediction\ntest,1,1.5\nkfold,1,1.5\n", "PredictionFileOptions::where = plan=test"},
        {"plan,fold,row,truth,prediction\nkfold,0,7,1,1.5\nkfold,1,7,1,1\n", "tests row 7 2 times"},
        {"plan,repeat,row,truth,prediction\ntest,0,0,1,1.5\ntest,1,1,1,1\n", "different rows"},
    };
    for (const auto& entry : cases) {
        CAPTURE(entry.first);
        CHECK_ERROR(score_text(entry.first), entry.second);
    }
}

TEST_CASE("a caller's table with wrong lengths or classes is refused") {
    CHECK_ERROR(score({}), "0 predictions");
    CHECK_ERROR(score({.truth = {1, 2}, .prediction = {1}}), "'prediction' has 1 entry, but should have 2");
    CHECK_ERROR(score({.truth = {1}, .prediction = {1}, .low = {0}}), "'high'");
    CHECK_ERROR(score({.truth = {0, 2}, .prediction = {0, 1}, .classes = {"a", "b"}}),
                "line 1 (from 0): the truth is 2");
    CHECK_ERROR(score({.truth = {0}, .prediction = {0}, .classes = {"a", "a"}}), "listed twice");
}

}  // namespace
}  // namespace foldspan
