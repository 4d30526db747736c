#include "releases/compare_runs.hpp"

#include <foldspan/fit.hpp>
#include <foldspan/report.hpp>

#include <fmt/core.h>

namespace foldspan::test {
namespace {

const std::string saved = "tests/releases/0.2/";

TEST_CASE("the model files of 0.2 predict what they did then") {
    for (const std::string name : {"values_pls", "values_ridge", "values_baseline", "values_quantile", "values_cqr",
                                   "classes_plsda", "classes_forest", "classes_boost", "classes_logistic",
                                   "classes_svm", "values_knn", "values_baselines", "values_peaks"}) {
        INFO(name);
        check_predictions(saved + name + ".json.gz", saved + "new_" + name.substr(0, name.find('_')) + ".csv",
                          saved + name + ".csv");
    }
}

TEST_CASE("a model file of 0.2 keeps what was known about its model") {
    const FitSummary summary = FittedModel::load(saved + "values_pls.json.gz").summary();
    CHECK(summary.name == "log | snv | savgol(window=5) | scale | pls");
    CHECK(summary.data.rows == 50);
    CHECK(summary.level == 0.8);
    CHECK(summary.choices.at(0).parameter == "components");
    CHECK(summary.validation.value().plan.splits == 6);
    CHECK(summary.validation.value().corrected.has_value());
}

TEST_CASE("0.2's result opens whole") {
    const Result result = read_json(saved + "study.json");
    check_holds(to_json(result), read_file(saved + "study.json"));
    CHECK_CONTAINS(html_report(result), "Would more samples help?");
}

TEST_CASE("0.2's checkpoint merges") {
    const Result merged = merge({saved + "study"});
    const Result then = read_json(saved + "study.json");
    check_scores(merged, then, 0);
    CHECK(merged.models[0].explanation.value().vip.estimate == then.models[0].explanation.value().vip.estimate);
    CHECK(merged.models[0].learning_curve.value().estimate == then.models[0].learning_curve.value().estimate);
}

TEST_CASE("the programs and the plug-in of 0.2's manual work unchanged") {
    CHECK_CONTAINS(output_of("old_tour"), "MAE of the mean");
    const TempFolder folder;
    CHECK_FALSE(output_of("cd " + folder.path() + " && old_embed").empty());
    const std::string data = std::filesystem::absolute("data/tecator.csv");
    CHECK_CONTAINS(output_of(fmt::format("cd {0} && old_grade_meat {1} {1}", folder.path(), data)), "snv | lda");
    CHECK(FittedModel::load(folder.path("grade.json")).summary().data.target == "grade");

    CHECK_CONTAINS(output_of("old_check_plugin " OLD_PLUGIN " knn"), "is sound");
    const Result result = from_json(output_of("foldspan run " + data +
                                              " --target grade --ignore fat --group sample --repeats 1 --json -"
                                              " --plugin " OLD_PLUGIN " --model knn"));
    CHECK(result.models.at(0).identity.starts_with("knn(k=5) #"));
    CHECK(result.models[0].failed_splits == 0);
}

// A checkpoint belongs to one architecture.
#if defined(__x86_64__)
TEST_CASE("0.2's checkpoint resumes and extends") {
    const TempFolder checkpoint;
    std::filesystem::copy(saved + "study", checkpoint.path());
    const std::string command = saved + "runs.sh study --json - --checkpoint " + checkpoint.path();
    const Result resumed = from_json(output_of(command + " --repeats 2"));
    CHECK(resumed.run.splits_computed == 0);
    check_scores(resumed, read_json(saved + "study.json"), 0);
    const Result longer = from_json(output_of(command + " --repeats 3"));
    CHECK(longer.run.splits_reused > 0);
    check_scores(longer, from_json(output_of(saved + "runs.sh study --json - --repeats 3")), rounding);
}

TEST_CASE("a checkpoint of 0.2 that a changed default touches merges, and resumes with the flag of its refusal") {
    for (const std::string name : {"ids", "units"}) {
        CAPTURE(name);
        const Result then = read_json(saved + name + ".json");
        check_scores(merge({saved + name}), then, 0);
        const TempFolder checkpoint;
        std::filesystem::copy(saved + name, checkpoint.path());
        const std::string command =
            fmt::format("{}runs.sh touched {} --json - --checkpoint {}", saved, name, checkpoint.path());
        const ShellResult refused = shell(command);
        CHECK(refused.status == 2);
        CHECK_CONTAINS(refused.err, "--accept all");
        const Result resumed = from_json(output_of(command + " --accept all"));
        CHECK(resumed.run.splits_computed == 0);
        check_scores(resumed, then, 0);
    }
}

TEST_CASE("permutations of classes from 0.2 merge as they were, and a resumed run draws them on fixed folds") {
    const PermutationTest then = read_json(saved + "shuffled.json").models[0].permutation.value();
    const PermutationTest merged = merge({saved + "shuffled"}).models[0].permutation.value();
    CHECK(merged.scores == then.scores);
    CHECK(merged.observed == then.observed);
    CHECK_FALSE(merged.fixed_folds);

    const TempFolder checkpoint;
    std::filesystem::copy(saved + "shuffled", checkpoint.path());
    const std::string command = saved + "runs.sh shuffled --json -";
    const Result resumed = from_json(output_of(command + " --checkpoint " + checkpoint.path()));
    CHECK(resumed.run.splits_reused == 20);
    CHECK(resumed.models[0].permutation.value().scores ==
          from_json(output_of(command)).models[0].permutation.value().scores);
    CHECK(merge({checkpoint.path()}).models[0].permutation.value().fixed_folds);
}

TEST_CASE("where 0.2 stopped at a grid's end, a typed grid keeps its work and the built-in one goes on") {
    const TempFolder checkpoint;
    std::filesystem::copy(saved + "grid", checkpoint.path());
    const std::string data =
        "foldspan run tests/inputs/faults/constant.csv --target y --folds 3 --repeats 1 --cpu-level baseline --json - ";
    const std::string stored = " --checkpoint " + checkpoint.path();
    const Result then = read_json(saved + "grid.json");
    const Result typed = from_json(output_of(data + "--model '" + then.models.at(0).identity + "'" + stored));
    CHECK(typed.run.splits_computed == 0);
    check_scores(typed, then, 0);
    check_scores(from_json(output_of(data + "--model svm --accept grids")), then, rounding);
    const Result bare = from_json(output_of(data + "--model svm" + stored));
    CHECK(bare.run.splits_computed > 0);
    check_scores(bare, from_json(output_of(data + "--model svm")), rounding);
}
#endif

}  // namespace
}  // namespace foldspan::test
