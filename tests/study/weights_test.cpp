#include "support/weights.hpp"
#include "base/text.hpp"
#include "support/reference.hpp"
#include "support/runs.hpp"
#include "support/targets.hpp"

#include <foldspan/foldspan.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

std::vector<Model> models_of(std::initializer_list<const char*> specs) {
    return mapped(specs, [](const char* spec) { return parse_model(spec); });
}

/// Predictions of tests/reference/weights.py.
PredictionTable table_of(const Reference& reference, const std::string& name, double factor = 1) {
    PredictionTable table{.truth = reference.numbers("scores." + name + ".truth")};
    const Numbers& outputs = reference.numbers("scores." + name + ".outputs");
    const Rows rows{outputs.data(), table.truth.size(), outputs.size() / table.truth.size()};
    table.weights = mapped(uneven_weights(rows.rows), [&](double weight) { return factor * weight; });
    table.prediction = mapped(rows.rows, [&](std::size_t row) {
        return rows.cols == 1 ? rows[row][0]
                              : static_cast<double>(std::ranges::max_element(rows[row]) - rows[row].begin());
    });
    if (rows.cols > 1) {
        table.classes = mapped(rows.cols, [](std::size_t label) { return std::to_string(label); });
        table.probabilities = outputs;
        table.positive = rows.cols == 2 ? "1" : "";
    }
    return table;
}

TEST_CASE("weighted scores are scikit-learn's, and a common factor changes no score and no interval") {
    const Reference reference("weights");
    for (const std::string name : {"two", "four", "values"}) {
        const ModelResult found = score(table_of(reference, name)).models[0];
        const ModelResult scaled = score(table_of(reference, name, 37)).models[0];
        for (const std::string& metric :
             to_list(name == "values" ? "rmse,mae,r2,mape,bias,slope"
                                      : "accuracy,balanced_accuracy,precision_macro,recall_macro,f1_macro,f1_weighted,"
                                        "mcc,kappa,auc,average_precision,log_loss,brier")) {
            INFO(name, " ", metric);
            const MetricResult& own = found.metric(metric);
            CHECK(difference(own.estimate, reference.number(joined({"scores", name, metric}, "."))) < 1e-11);
            CHECK((own.low < own.estimate && own.estimate < own.high));
            CHECK(difference(scaled.metric(metric).estimate, own.estimate) < 1e-12);
            CHECK(difference(scaled.metric(metric).low, own.low) < 1e-9);
        }
        if (name != "values") {
            CHECK(
                max_difference(mapped(found.per_class, [](const ClassResult& own) { return own.specificity.estimate; }),
                               reference.numbers("scores." + name + ".specificities")) < 1e-11);
        }
    }
}

TEST_CASE("weights of 1 give the bytes of a run without weights, and reuse its checkpoint") {
    const TempFolder folder;
    const Dataset data = random_classes(50, 8, 2, 1);
    const auto models = models_of({"ridge", "logistic", "forest(trees=5)", "svm", "knn"});
    const Options options{.checkpoint = folder.path()};
    const Result plain = evaluate(data, models, KFold{5, 4}, options);
    const Dataset ones = data.weighted_by(Numbers(50, 1));
    CHECK(numbers_of(evaluate(ones, models, KFold{5, 4})) == numbers_of(plain));
    CHECK(evaluate(ones, models, KFold{5, 4}, options).run.splits_computed == 0);
    CHECK_ERROR(evaluate(weighted(data), models, KFold{5, 4}, options), "weights");
}

TEST_CASE("uneven weights widen an interval, and rows of no weight change no score") {
    const Dataset data = random_values(200, 4, 2);
    const auto rmse = [](const Dataset& rows) {
        return evaluate(rows, {ridge({1})}, unstratified(random_values(200, 4, 2), KFold{5, 4}))
            .models[0]
            .metric("rmse");
    };
    const Numbers weights =
        mapped(200U, [](std::size_t row) { return row % 10 == 0 ? 1.0 : 0.01 * static_cast<double>(row % 2); });
    const MetricResult even = rmse(data);
    const MetricResult uneven = rmse(data.weighted_by(weights));
    CHECK(uneven.high - uneven.low > 2 * (even.high - even.low));

    Numbers spoilt = data.observations().targets;
    spoilt[2] = spoilt[104] = 1e3;
    const MetricResult beside = rmse(Dataset::regression(data.matrix(), spoilt).weighted_by(weights));
    CHECK(difference(beside.estimate, uneven.estimate) < 1e-9);
    CHECK(difference(beside.high, uneven.high) < 1e-6);
}

TEST_CASE("tuning goes by the weighted loss") {
    // The heavy rows follow the first feature, and the many light ones are far noisier.
    Random random(3, "tuning");
    const Matrix features = normal_matrix(120, 6, random);
    const Numbers targets =
        mapped(120U, [&](std::size_t row) { return row % 3 == 0 ? features[row][0] : 30 * resample::normal(random); });
    const Dataset data = values_of(features, targets);
    const auto chosen = [](const Dataset& rows) {
        return evaluate(rows, models_of({"ridge(alpha=[0.001,1e5])"}), KFold{5, 1})
            .models[0]
            .tuning.at(0)
            .chosen.at(0)
            .text;
    };
    CHECK(chosen(data) == "100000");
    CHECK(chosen(data.weighted_by(mapped(120U, [](std::size_t row) { return row % 3 == 0 ? 1 : 1e-5; }))) == "0.001");
}

TEST_CASE("prediction intervals are as wide as the heavy rows need") {
    Random random(4, "intervals");
    const Numbers targets =
        mapped(400U, [&](std::size_t row) { return (row % 2 == 0 ? 1 : 10) * resample::normal(random); });
    const Dataset data =
        values_of(normal_matrix(400, 2, random), targets).weighted_by(mapped(400U, [](std::size_t row) {
            return row % 2 == 0 ? 1 : 1e-3;
        }));
    const ModelResult found =
        evaluate(data, {with_prediction_intervals(ridge({1}), {.level = 0.9})}, KFold{5, 1}).models[0];
    CHECK(difference(found.metric("pi_width").estimate, 2 * 1.645) < 0.5);
    CHECK(difference(found.metric("pi_coverage").estimate, 0.9) < 0.04);
}

TEST_CASE("a model or a metric that takes no weights is refused, and one that does gets them") {
    const Dataset data = weighted(random_values(30, 3, 1));
    CHECK_ERROR(evaluate(data, {mean_model("mean")}, KFold{3, 1}), "cannot take weights");
    CHECK_ERROR(fit(data, pipeline({scale()}, mean_model("mean"))), "cannot take weights");
    const Metric rows{"rows", Better::higher, [](const Scored& scored) { return scored.truth[0]; }};
    CHECK_ERROR(evaluate(data, {ridge({1})}, KFold{3, 1}, {.metrics = {rows}}), "takes no weights");

    const Model checking = make_model(
        {.identity = "checking", .regression = Output::values, .uses_weights = true},
        [all = uneven_weights(30)](const Training& training, Context& /*context*/) -> Predictor {
            refuse_if(!std::ranges::equal(training.weights, gather<double>(all, training.rows)), "other weights");
            return [](Rows /*features*/, MutableRows out) { std::fill_n(out.data, out.rows, 0.0); };
        });
    CHECK(evaluate(data, {checking}, Bootstrap{4}).models[0].failed_splits == 0);
}

TEST_CASE("a bad weight is an error that names its row") {
    const Dataset data = random_values(4, 2, 1);
    CHECK_ERROR(data.weighted_by({1, 2, -1, 1}), "row 2");
    CHECK_ERROR(data.weighted_by({1, std::nan(""), 1, 1}), "row 1");
    CHECK_ERROR(data.weighted_by({0, 0, 0, 0}), "weight");
    CHECK_ERROR(data.weighted_by({1, 2}), "weight");
}

TEST_CASE("each of many weighted targets scores as it does alone") {
    for (const std::size_t cols : {8U, 70U}) {
        const Dataset data = random_targets(40, cols, 12, 5, 0, true);
        const auto models = models_of({"ridge", "scale | pls(components=2)"});
        const Result all = evaluate(weighted(data), models, KFold{4, 1});
        for (const std::size_t target : {0U, 4U}) {
            const Numbers& values = data.targets()[target].values;
            const std::vector<Index> rows = indices_where(40, [&](Index row) { return !std::isnan(values[row]); });
            const Result alone = evaluate(
                only_target(data, target).weighted_by(gather<double>(uneven_weights(40), rows)), models, KFold{4, 1});
            for (std::size_t model = 0; model < models.size(); ++model) {
                CHECK(difference(all.results[target].models[model].metric("rmse").estimate,
                                 alone.models[model].metric("rmse").estimate) < 1e-8);
            }
        }
    }
}

TEST_CASE("weights, covariates and subgroups give the same numbers on any threads, in shards and from a file") {
    const Dataset rows = random_classes(72, 7, 2, 6);
    const auto every = [](std::size_t count) {
        return mapped(72U, [&](std::size_t row) { return "part " + std::to_string(row / 2 % count); });
    };
    const Dataset data = weighted(adjusted(rows)).scored_by("sex", every(2)).with_sites("site", every(4));
    const auto models = models_of({"logistic", "snv | plsda(components=2)"});
    for (const Plan& plan : std::vector<Plan>{KFold{4, 2}, Bootstrap{12}, HoldOutBy{}}) {
        const TempFolder folder;
        Options options{.permutations = 3, .threads = 1, .explain = true};
        options.statistics.resamples = 50;
        options.optimism = std::holds_alternative<Bootstrap>(plan);
        const Result whole = evaluate(data, models, plan, options);
        CHECK(mapped(whole.models, &ModelResult::name) ==
              std::vector<std::string>{"logistic", "snv | plsda(components=2)", "covariates"});
        CHECK(whole.models[0].by.size() == (std::holds_alternative<HoldOutBy>(plan) ? 6 : 2));
        CHECK(numbers_of(from_json(to_json(whole))) == numbers_of(whole));
        options.threads = 3;
        options.checkpoint = folder.path();
        for (std::size_t shard = 0; shard < 2; ++shard) {
            evaluate_shard(data, models, plan, options, {shard, 2});
        }
        CHECK(numbers_of(merge({folder.path()})) == numbers_of(whole));
    }
}

TEST_CASE("a model that was fitted with weights and covariates is saved whole") {
    const TempFolder folder;
    const Dataset data = weighted(adjusted(random_values(60, 14, 7)));
    for (const Model& model : models_of(
             {"snv | pls(components=2)", "select(k=3) | knn(k=3)", "svm(c=1,gamma=0.1)", "enet(alpha=0.1,l1=1)"})) {
        const FittedModel fitted = fit(data, model);
        fitted.save(std::filesystem::path(folder.path("model.json")));
        const PredictedRows before = fitted.predict(data.matrix());
        const PredictedRows after = FittedModel::load(folder.path("model.json")).predict(data.matrix());
        CHECK(after.prediction == before.prediction);
        CHECK(after.high == before.high);
    }
}

}  // namespace
}  // namespace foldspan::test
