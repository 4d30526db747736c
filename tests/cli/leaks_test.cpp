// Inputs that let the test rows into the training rows. Where the target is `class`, the features are noise.

#include "cli/faults.hpp"

#include <algorithm>

namespace foldspan::test {
namespace {

const std::string nearest = " --target class --model 'knn(k=1)'";

/// Chance is 0.5, and a leak gives 0.98 or more.
constexpr double above_chance = 0.65;

TEST_CASE("rows are grouped by the one id that repeats") {
    const Faults faults;
    for (const auto& [input, id] : {std::pair{"replicates.csv", "sample"},
                                    {"replicates.csv --id sample", "sample"},
                                    {"meta_x.csv --labels meta_labels.csv", "patient"},
                                    {"replicates_number.csv", "bottle"}}) {
        CAPTURE(input);
        const Result result = faults.result("run " + (input + nearest));
        CHECK(result.data.group == id);
        CHECK(result.data.groups == 30);
        CHECK(result.data.features == 20);
        CHECK(result.models[0].metric("accuracy").estimate < above_chance);
        CHECK(result.models[0].metric("accuracy").estimate ==
              faults.score(input + nearest + " --group " + id, "accuracy"));
    }
    CHECK(faults.score("replicates.csv --group none" + nearest, "accuracy") == 1);
}

TEST_CASE("several ids that repeat stop the run") {
    const Faults faults;
    faults.must(R"(awk '{print $0 "," (NR == 1 ? "patient" : "p" int((NR - 2) / 6))}' replicates.csv > two.csv)");
    const std::string message = faults.refusal("run two.csv" + nearest);
    for (const char* part : {"'sample'", "'patient'", "--group none"}) {
        CHECK_CONTAINS(message, part);
    }
    CHECK(faults.result("run two.csv --group patient" + nearest).data.groups == 15);
}

TEST_CASE("replicates without a shared id stop the run") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("run replicates_suffix.csv" + nearest), "--group 'sample:1'");
    CHECK(faults.score("replicates_suffix.csv --group sample:1" + nearest, "accuracy") < above_chance);
    CHECK_CONTAINS(faults.refusal("run replicates_no_id.csv" + nearest), "--group");
    for (const char* way : {" --group none", " --accept twins", " --accept all"}) {
        CHECK(faults.score("replicates_no_id.csv" + nearest + way, "accuracy") == 1);
    }
    CHECK_CONTAINS(faults.refusal("run replicates_no_id.csv --accept twin" + nearest), "twins");
}

TEST_CASE("copies stay together, and so do groups that are spelled in two cases") {
    const Faults faults;
    CHECK(faults.score("duplicates.csv" + nearest, "accuracy") < above_chance);
    CHECK(faults.score("duplicates.csv --accept copies" + nearest, "accuracy") > 0.9);
    const Result result = faults.result("run group_case.csv --group sample" + nearest);
    CHECK(result.data.groups == 30);
    CHECK(result.models[0].metric("accuracy").estimate < above_chance);
}

TEST_CASE("equal rows that chance explains get no word") {
    const Result result = Faults().result("run sorted_ties.csv --target y --model 'ridge(alpha=1)' --model baseline");
    CHECK(result.data.groups == 0);
    CHECK(result.data.notices.empty());
    CHECK(result.warnings.empty());
}

TEST_CASE("samples on both sides of a given split stop the run") {
    const Faults faults;
    for (const char* input :
         {"rep_train.csv --group sample --test rep_test.csv", "rep_train.csv --test rep_test.csv",
          "train30.csv --test test_copied.csv", "replicates.csv --group sample --splits leaky_splits.csv"}) {
        CAPTURE(input);
        CHECK_CONTAINS(faults.refusal("run " + (input + nearest)), "--accept overlap");
        CHECK(faults.score(input + nearest + " --accept overlap", "accuracy") > 0.9);
    }
}

TEST_CASE("a column that numbers the rows is left out, unless it is asked for") {
    const Faults faults;
    for (const auto& [file, column] : {std::pair{"counter.csv", "No"}, {"numbered_id.csv", "sample_id"}}) {
        const Result result = faults.result("run " + (file + nearest));
        CHECK(result.data.features == 5);
        CHECK_CONTAINS(notices_of(result), column);
        CHECK(result.models[0].metric("accuracy").estimate < above_chance);
        CHECK(faults.score(file + nearest + " --features va," + column, "accuracy") > 0.9);
    }
}

TEST_CASE("a recoding of the target stops the run, and a feature that separates the classes stays") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("run restates.csv" + nearest), "'class_code' restates");
    CHECK(faults.score("restates.csv --ignore class_code" + nearest, "accuracy") < above_chance);
    faults.must(R"(awk -F, '{print $0 "," (NR == 1 ? "logged" : log($NF))}' total.csv | sed '$d' > logged.csv)");
    CHECK_CONTAINS(faults.refusal("run logged.csv --target y"), "'logged' restates");
    CHECK(faults.result("run case.csv --target status --model ridge").data.features == 4);
}

TEST_CASE("other columns beside a spectrum are left out, unless they are asked for") {
    const Faults faults;
    const std::string run = "other_references.csv --target starch --model pls";
    const Result result = faults.result("run " + run);
    CHECK(difference(result.models[0].metric("rmse").estimate, 0.56) < 0.01);
    CHECK_CONTAINS(notices_of(result), "'protein'");
    CHECK(faults.score(run + " --features protein,1100..1140", "rmse") < 0.1);
}

TEST_CASE("forward splits follow the only column of dates") {
    const Faults faults;
    const std::string flags = " --target y --forward 5 --model forest";
    const double r2 = faults.score("dated_unsorted.csv" + flags, "r2");
    CHECK(difference(r2, -0.27) < 0.02);
    CHECK(r2 == faults.score("dated_unsorted.csv --time date" + flags, "r2"));
    faults.must(R"(awk -F, '{print $0 "," (NR == 1 ? "shipped" : $1)}' dated_unsorted.csv > two.csv)");
    CHECK_CONTAINS(faults.refusal("run two.csv" + flags), "--time");
}

TEST_CASE("a target that drifts along the dates needs a plan by name") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("run dated.csv --target y"), "--forward");
    CHECK_CONTAINS(faults.refusal("run dated_unsorted.csv --target y"), "--forward");
    CHECK(faults.result("run dated.csv --target y --model ridge --folds 10").plan.splits == 100);
}

TEST_CASE("a model that is saved after imported forward splits is that of --forward") {
    const Faults faults;
    const std::string data = " dated.csv --target y ";
    faults.must("foldspan splits" + data + "--forward 5 > forward.csv");
    const auto predictions = [&](const std::string& plan) {
        faults.must("foldspan run" + data + plan + " --model ridge --save model.json");
        return faults.must("foldspan predict model.json --new dated.csv");
    };
    CHECK(predictions("--splits forward.csv") == predictions("--forward 5"));
    CHECK(predictions("--splits forward.csv") != predictions("--folds 5"));
}

}  // namespace
}  // namespace foldspan::test
