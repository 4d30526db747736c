#include "base/text.hpp"
#include "cli/faults.hpp"

namespace foldspan::test {
namespace {

/// Has trial.csv, and the same as x.csv with its labels in people.csv, where they come in another order.
struct Trial : Faults {
    Trial() {
        std::string whole = "id,age,arm,w,a,b,y\n";
        std::string features = "id,a,b\n";
        std::string people;
        for (int i = 0; i < 60; ++i) {
            const std::string person = fmt::format("p{},{},{},{}", i, 20 + i * 7 % 50, "xyz"[i % 3], 0.5 + i % 4);
            const std::string measured = fmt::format("{},{}", i * 5 % 13 + 0.25, i * 3 % 17 + 0.5);
            const double target = i * 5 % 13 + 0.1 * (i * 7 % 50) + 0.37 * (i % 7);
            whole += fmt::format("{},{},{}\n", person, measured, target);
            features += fmt::format("p{},{}\n", i, measured);
            people.insert(0, fmt::format("{},{}\n", person, target));
        }
        folder.write("trial.csv", whole);
        folder.write("x.csv", features);
        folder.write("people.csv", "id,age,arm,w,y\n" + people);
    }
};

constexpr const char* usual = " --target y --model 'ridge(alpha=1)' --folds 5 --repeats 4";

TEST_CASE("weights, covariates and subgroups may be columns of the labels") {
    const Trial trial;
    const std::string roles = std::string(usual) + " --weights w --covariates age,arm --by arm";
    const Result whole = trial.result("run trial.csv" + roles);
    const Result apart = trial.result("run x.csv --labels people.csv" + roles);
    CHECK(whole.data.columns.names == apart.data.columns.names);
    CHECK(whole.data.weights == "w");
    REQUIRE(apart.models.size() == 2);
    CHECK(apart.models[1].name == "covariates");
    CHECK(apart.models[0].metric("rmse").estimate == whole.models[0].metric("rmse").estimate);
    CHECK_CONTAINS(trial.must("foldspan run trial.csv" + roles), "arm = z");
}

TEST_CASE("score gives a run's weighted numbers from its predictions") {
    const Trial trial;
    const MetricResult run =
        trial.result(std::string("run trial.csv --weights w --predictions p.csv") + usual).models[0].metric("rmse");
    const MetricResult scored = trial.result("score p.csv").models[0].metric("rmse");
    CHECK(difference(scored.estimate, run.estimate) < 1e-12);
    CHECK(difference(scored.high, run.high) < 1e-9);
    trial.folder.write("own.csv", "truth,prediction,w,sex\n1,2,3,f\n2,2,1,f\n3,5,1,m\n4,4,0,m\n");
    const ModelResult own = trial.result("score own.csv --weights w --by sex --task regression").models[0];
    CHECK(difference(own.metric("mae").estimate, 1) < 1e-15);
    CHECK(difference(ModelResult{.metrics = own.by.at(0).metrics}.metric("mae").estimate, 0.75) < 1e-15);
}

TEST_CASE("a negative or missing weight names its line") {
    const Trial trial;
    for (const std::string weight : {"-2", "", "heavy"}) {
        trial.must("sed '5s/,x,3.5,/,x," + weight + ",/' trial.csv > bad.csv");
        CHECK_CONTAINS(trial.refusal(std::string("run bad.csv --weights w") + usual), "line 5");
    }
}

TEST_CASE("--where compares") {
    const Trial trial;
    const auto rows = [&](const std::string& condition) {
        return trial.result("run trial.csv --where '" + condition + "'" + usual).data.rows;
    };
    CHECK(rows("arm!=x") == 40);
    CHECK(rows("arm != x,y") == 20);
    CHECK(rows("w<1.5") == 15);
    CHECK(rows("w<=1.5") == 30);
    CHECK(rows("w > 1.5") == 30);
    CHECK(rows("w>=1.5") == 45);
    CHECK_CONTAINS(trial.refusal(std::string("run trial.csv --where 'arm>3'") + usual), "not a number");
    CHECK_CONTAINS(trial.refusal(std::string("run trial.csv --where 'w>1e9'") + usual), "no row passes --where");
    CHECK_CONTAINS(trial.refusal(std::string("run trial.csv --where 'w>heavy'") + usual), "heavy");
}

TEST_CASE("a site's name stays text, and its column is no feature") {
    const Trial trial;
    trial.must("sed 's/,x,/,<b>x\\&,/' trial.csv > sites.csv");
    const Result result = trial.result("run sites.csv --target y --model ridge --hold-out-by arm --html page.html");
    CHECK(result.plan.splits == 3);
    CHECK(joined(result.data.columns.names, ",") == "age,w,a,b");
    const std::string page = read_file(trial.folder.path("page.html"));
    CHECK_CONTAINS(page, "&lt;b&gt;x&amp;");
    CHECK(page.find("<b>x") == std::string::npos);
}

TEST_CASE("the target cannot name the sites") {
    const Trial trial;
    const std::string refusal = trial.refusal("run trial.csv --target arm --model lda --hold-out-by arm");
    CHECK_CONTAINS(refusal, "'arm' cannot be both the target and the site");
    CHECK_CONTAINS(refusal, "Name another column with --hold-out-by");
}

TEST_CASE("a model with covariates from the labels predicts rows that have them") {
    const Trial trial;
    trial.must(
        "foldspan fit x.csv --labels people.csv --target y --covariates age --model 'ridge(alpha=1)' --save m.json");
    CHECK(trial.table("predict m.json --new trial.csv").rows() == 60);
    CHECK_CONTAINS(trial.refusal("predict m.json --new x.csv"), "age");
}

}  // namespace
}  // namespace foldspan::test
