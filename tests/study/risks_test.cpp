#include "base/text.hpp"
#include "support/folds.hpp"
#include "support/reference.hpp"
#include "support/runs.hpp"
#include "support/weights.hpp"

#include <foldspan/foldspan.hpp>

#include <cmath>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

/// The data of tests/reference/risks.py.
Dataset patients(const Reference& reference, const std::string& name = "plain") {
    const Numbers& events = reference.numbers("events");
    const Matrix features =
        gather(Rows{reference.numbers("features").data(), events.size(), 5}, first_indices(events.size()));
    const Dataset data = classes_of(features, {events.begin(), events.end()}).with_positive_class("1");
    return name == "plain" ? data : data.weighted_by(uneven_weights(events.size(), 0.25));
}

Numbers risk_scores(const std::vector<MetricResult>& metrics, double MetricResult::* part = &MetricResult::estimate) {
    return mapped(to_list("auc,brier,calibration_slope,calibration_intercept,observed_expected"),
                  [&](const std::string& name) { return ModelResult{.metrics = metrics}.metric(name).*part; });
}

/// Without the AUC, which is a mean over folds.
std::span<const double> pooled(const Numbers& scores) { return std::span(scores).subspan(1); }

std::vector<std::string> names_by(std::size_t rows, const std::function<std::size_t(std::size_t)>& part) {
    return mapped(rows, [&](std::size_t row) { return "part " + std::to_string(part(row)); });
}

TEST_CASE("optimism is Harrell's, on the same draws as statsmodels and scikit-learn") {
    const Reference reference("risks");
    for (const std::string name : {"plain", "weighted"}) {
        Options options;
        options.optimism = true;
        const Result result =
            evaluate(patients(reference, name), {parse_model("logistic(c=1)")}, Bootstrap{40}, options);
        const std::vector<MetricResult>& metrics = result.models[0].metrics;
        CHECK(max_difference(risk_scores(metrics, &MetricResult::apparent), reference.numbers(name + ".apparent")) <
              1e-6);
        CHECK(max_difference(risk_scores(metrics, &MetricResult::optimism_corrected),
                             reference.numbers(name + ".corrected")) < 1e-6);
        CHECK(std::abs(result.models[0].metric("calibration_slope").estimate -
                       reference.numbers(name + ".out_of_bag_slope")[0]) < 1e-6);
        CHECK_CONTAINS(html_report(result), "depends on the training sample");
    }
}

TEST_CASE("a few fits that shrink all risks do not pull up the bootstrap's calibration slope") {
    const Dataset data = patients(Reference("risks"));
    const Result result =
        evaluate(data, {parse_model("logistic(c=[1e-3,1])")}, Bootstrap{40}, {.statistics = {.metric = "auc"}});
    const MetricResult& slope = result.models[0].metric("calibration_slope");
    REQUIRE(slope.fold_mean > 3);
    CHECK(slope.estimate < 1.2);
}

TEST_CASE("a model that interpolates gets no correction for optimism") {
    Options options;
    options.optimism = true;
    const Dataset data = patients(Reference("risks"));
    const Result result =
        evaluate(data, {parse_model("forest(trees=10)"), parse_model("knn(k=1)")}, Bootstrap{10}, options);
    for (const ModelResult& model : result.models) {
        CHECK(model.metric("accuracy").apparent > 0.9);
        CHECK(std::isnan(model.metric("accuracy").optimism_corrected));
    }
    CHECK_CONTAINS(joined(result.warnings, ""), ".632+");
    CHECK_ERROR(evaluate(data, {ridge({1})}, KFold{}, options), "bootstrap");
}

TEST_CASE("calibration, net benefit and subgroups are those of a repeat's predictions together") {
    const Reference reference("risks");
    for (const std::string name : {"plain", "weighted"}) {
        const Dataset data =
            patients(reference, name).scored_by("ward", names_by(120, [](std::size_t row) { return row % 3; }));
        const CustomSplits fifths{
            {5}, [&](std::size_t /*repeat*/, std::size_t fold) { return fold_of(data, static_cast<Index>(fold)); }};
        const ModelResult found = evaluate(data, {parse_model("logistic(c=1)")}, fifths).models[0];
        CHECK(max_difference(pooled(risk_scores(found.metrics)), pooled(reference.numbers(name + ".held_out"))) < 1e-6);
        REQUIRE(found.by.size() == 3);
        CHECK((found.by[0].name == "part 0" && found.by[0].rows == 40));
        CHECK(max_difference(pooled(risk_scores(found.by[0].metrics)),
                             pooled(reference.numbers(name + ".every_third"))) < 1e-6);
        const Curve curve = found.plots.net_benefit.value_or(Curve());
        CHECK(max_difference(Numbers{curve.y.at(19), curve.y.at(49)}, reference.numbers(name + ".net_benefit")) <
              1e-10);
    }
}

TEST_CASE("only a model of two classes with probabilities gets the figures of a risk model") {
    const auto has_them = [](std::size_t classes, const char* spec) {
        const std::string page =
            html_report(evaluate(random_classes(60, 4, classes, 1), {parse_model(spec)}, Bootstrap{40}));
        const bool has_curve = page.find("Net benefit") != std::string::npos;
        CHECK(has_curve == (page.find("depends on the training sample") != std::string::npos));
        return has_curve;
    };
    CHECK(has_them(2, "logistic(c=1)"));
    CHECK_FALSE(has_them(2, "ridge(alpha=1)"));
    CHECK_FALSE(has_them(3, "logistic(c=1)"));
}

TEST_CASE("the test of subgroups tells those that differ from those that do not") {
    Random random(1, "subgroups");
    const Matrix features = normal_matrix(200, 2, random);
    const Dataset data = values_of(features, mapped(200U, [&](std::size_t row) {
                                       return features[row][0] + (row < 100 ? 0.3 : 1) * resample::normal(random);
                                   }));
    const auto p_by = [&](std::size_t run, std::size_t kinds = 2) {
        return evaluate(data.scored_by("kind", names_by(200, [&](std::size_t row) { return row / run % kinds; })),
                        {ridge({1})}, KFold{})
            .models[0]
            .by.at(0)
            .p;
    };
    CHECK(p_by(100) < 0.001);
    CHECK(p_by(1) > 0.05);
    CHECK(p_by(30, 7) < 0.05);
    CHECK(std::isnan(p_by(29, 7)));
}

TEST_CASE("each site is tested by the fit to the others, and the pooled interval needs four") {
    const Dataset rows = random_values(80, 5, 2);
    const auto by_sites = [&](std::size_t sites, const char* spec) {
        return evaluate(rows.with_sites("site", names_by(80, [&](std::size_t row) { return row % sites; })),
                        {parse_model(spec)}, HoldOutBy{})
            .models[0];
    };
    // The baseline predicts the other site's mean.
    const Numbers& targets = rows.observations().targets;
    const double gap =
        sum_over(targets.size(), [&](std::size_t row) { return (row % 2 == 0 ? -1 : 1) * targets[row] / 40; });
    const ModelResult two = by_sites(2, "baseline");
    const MetricResult bias = ModelResult{.metrics = two.by.at(0).metrics}.metric("bias");
    CHECK(difference(bias.estimate, gap) < 1e-12);
    CHECK(bias.low < bias.high);
    CHECK(std::isnan(two.metric("rmse").low));

    const ModelResult tuned = by_sites(2, "ridge");
    CHECK((tuned.failed_splits == 0 && !tuned.tuning.empty()));
    const MetricResult four = by_sites(4, "ridge").metric("rmse");
    CHECK((four.method == "site-t" && four.low < four.high));
    CHECK_ERROR(by_sites(1, "ridge"), "site");
    CHECK_ERROR(evaluate(rows, {ridge({1})}, HoldOutBy{}), "site");
}

TEST_CASE("tests of features beside covariates have the t statistics of statsmodels") {
    const Reference reference("risks");
    const Result result = evaluate(adjusted(patients(reference)), {parse_model("logistic(c=1)")}, KFold{3, 1},
                                   {.statistics = {.resamples = 200}, .explain = true});
    const Explanation::Association found = result.models[0].explanation.value_or(Explanation()).association;
    REQUIRE(found.statistic.size() == 5);
    CHECK(max_difference(std::span(found.statistic).first(3), reference.numbers("adjusted_t")) < 1e-9);
    CHECK((found.p_adjusted[0] < 0.01 && found.p_adjusted[2] > 0.5 && std::isnan(found.p_adjusted[3])));
}

}  // namespace
}  // namespace foldspan::test
