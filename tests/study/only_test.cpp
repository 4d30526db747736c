#include "base/lists.hpp"
#include "support/runs.hpp"

#include <foldspan/report.hpp>
#include <foldspan/spec.hpp>

using namespace foldspan;
using namespace foldspan::test;

using Texts = std::vector<std::string>;

TEST_CASE("chosen metrics keep their numbers, on every plan, and no others are listed") {
    const std::vector<Model> models = mapped(Texts{"plsda", "logistic(c=1)", "baseline"}, parse_model);
    for (const std::size_t classes : {2U, 3U}) {
        const Dataset data = random_classes(48, 4, classes, 1);
        for (const Plan& plan : {Plan(KFold{4, 2}), Plan(Bootstrap{20}), Plan(LeaveOneOut{}),
                                 Plan(TestSet{random_classes(30, 4, classes, 2)})}) {
            const Result all = evaluate(data, models, plan, {.train_scores = true});
            for (const std::string name : {"mcc", "auc"}) {
                CAPTURE(plan.index());
                CAPTURE(name);
                const Result few = evaluate(data, models, plan, {.statistics = {.only = {name}}, .train_scores = true});
                REQUIRE(mapped(few.models[0].metrics, &MetricResult::name) == Texts{"accuracy", name});
                for (const MetricResult& own : few.models[0].metrics) {
                    const MetricResult& expected = all.models[0].metric(own.name);
                    CHECK(max_difference(std::vector{own.estimate, own.low, own.high},
                                         std::vector{expected.estimate, expected.low, expected.high}) == 0);
                }
                CHECK(few.comparisons.front().p == all.comparisons.front().p);
                CHECK_CONTAINS(text_report(from_json(to_json(few))), name);
                CHECK_CONTAINS(html_report(few), "plsda");
            }
        }
    }
    const Result values = evaluate(random_values(40, 3, 1), {parse_model("ridge")}, KFold{},
                                   {.statistics = {.metric = "mae", .only = {"bias"}}});
    CHECK_CONTAINS(text_report(values), "bias");
    CHECK_CONTAINS(html_report(values), "ridge");
}

TEST_CASE("a metric that is unknown or does not apply cannot be chosen") {
    const auto with = [](const std::string& name) {
        return evaluate(random_values(20, 2, 1), {baseline()}, KFold{}, {.statistics = {.only = {name}}});
    };
    CHECK_ERROR(with("rsme"), "rmse");
    CHECK_ERROR(with("auc"), "'auc' does not apply");
}

TEST_CASE("stored work without rankings is not taken for a run that wants them") {
    const TempFolder folder;
    const auto with = [&](const Texts& only) {
        return evaluate(random_classes(40, 3, 2, 1), {parse_model("lda")}, KFold{5, 4},
                        {.statistics = {.only = only}, .checkpoint = folder.path()});
    };
    with({"accuracy"});
    CHECK(with({"mcc"}).run.splits_computed == 0);
    CHECK_ERROR(with({}), "no rankings");
}
