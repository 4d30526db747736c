// Ordinary inputs that invite a wrong verdict.

#include "support/runs.hpp"

#include <foldspan/report.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::test {
namespace {

const std::string inputs = "tests/inputs/";

Result result_of(const std::string& arguments) {
    const ShellResult ran = shell("foldspan " + arguments + " --json -");
    REQUIRE_MESSAGE(ran.status == 0, ran.err);
    return from_json(ran.out);
}

std::string text_of(const Result& result) {
    std::string text = text_report(result);
    std::ranges::replace(text, '\n', ' ');
    return text;
}

std::string warnings_of(const Result& result) {
    return std::accumulate(result.warnings.begin(), result.warnings.end(), std::string());
}

/// The JSON of the models alone, under one name.
std::string scores_of(const Result& result) {
    Result only{.models = result.models};
    for (ModelResult& model : only.models) {
        model.name = "m";
    }
    return to_json(only);
}

TEST_CASE("one wrong label does not turn the permutation test into a paired one") {
    const std::string run = "run " + inputs + "one_wrong_label.csv --target y --model 'ridge(alpha=1)' --repeats 2 ";
    const Result result = result_of(run + "--group sample --ignore day --permutations 199");
    CHECK(result.models[0].permutation->p == 0.005);
    CHECK(result.models[0].permutation->scheme == "between groups");
    CHECK_CONTAINS(warnings_of(result), "but 's0' has several");
    CHECK_CONTAINS(methods_text(result), "of the target between groups");

    // Each pair of neighbouring samples has both classes.
    const TempFolder folder;
    const std::string pairs =
        shell("awk -F, -v OFS=, 'NR > 1 {$2 = int((NR - 2) / 6)} 1' " + inputs + "one_wrong_label.csv").out;
    const Result paired =
        result_of("run --target y --model ridge --repeats 2 --group day --ignore sample --permutations 19 " +
                  folder.write("p.csv", pairs));
    CHECK(paired.models[0].permutation->scheme == "within groups");
    CHECK_CONTAINS(text_of(paired), "19 permutations are too few to show that it beats chance");
}

TEST_CASE("an id that repeats groups the rows, also where it is ignored") {
    const std::string run = "run " + inputs + "one_wrong_label.csv --target y --model baseline ";
    CHECK(result_of(run + "--ignore day").data.group == "sample");
    CHECK(result_of(run + "--ignore day,sample").data.group == "sample");
    CHECK(result_of(run + "--ignore day --group sample").warnings.empty());
}

TEST_CASE("holding rows out does not tip the baseline against them") {
    for (const std::string plan : {"", "--leave-one-out", "--bootstrap 50", "--holdout 0.3", "--folds 4"}) {
        INFO(plan);
        const Result result = result_of(fmt::format(
            "run {}baseline_noise.csv --target k --model 'plsda(components=2)' --model baseline {}", inputs, plan));
        CHECK(difference(result.models[1].metric("accuracy").estimate, 0.5) < 0.07);
        CHECK(result.models[1].metric("auc").estimate == 0.5);
        CHECK(result.comparisons[0].p > 0.05);
    }
    const Result shrunk = result_of("run " + inputs + "baseline_noise.csv --target k --model 'ridge(alpha=1e9)'");
    CHECK_CONTAINS(warnings_of(shrunk), "Beating this model shows nothing");
}

TEST_CASE("a leader with a failed fit gets its own corrected score") {
    const Result result = result_of("score " + inputs + "leader_failed_once.csv");
    REQUIRE(result.winner);
    CHECK(result.winner->model == "good");
    CHECK(difference(result.winner->estimate, 0.475) < 0.02);
}

TEST_CASE("four data sets are no evidence, and a row of means is no data set") {
    const Result four = result_of("compare " + inputs + "four_sets.csv");
    CHECK(four.across->friedman_p == 0.125);
    CHECK_CONTAINS(text_of(four), "no evidence of a difference: 4 data sets are too few");
    CHECK(text_of(four).find("supports") == std::string::npos);

    const Result five = result_of("compare " + inputs + "mean_row.csv");
    CHECK(five.across->data_sets.size() == 5);
    CHECK_CONTAINS(warnings_of(five), "the row 'Mean' is left out");

    const TempFolder folder;
    const auto models = [&](const std::string& lines) {
        return result_of("compare " + folder.write("t.csv", "set,A,B,Mean\n" + lines)).across->models.size();
    };
    CHECK(models("x,0.8,0.6,0.7\ny,0.9,0.5,0.7\nAvg. rank,1,2,\n") == 2);
    CHECK(models("x,0.8,0.6,0.3\ny,0.9,0.5,0.4\n") == 3);
}

TEST_CASE("a run and scored predictions of the same data make one row, and mixed plans are warned of") {
    const TempFolder folder;
    const auto results = [&](const std::string& name, const std::string& flags) {
        const std::string run = fmt::format("foldspan run {}{}.csv --target y --repeats 2 ", inputs, name);
        const std::string stem = folder.path(name);
        REQUIRE(
            shell(fmt::format("{0} --model a=pls --json {1}1.json && {0} --model b=ridge {2} --predictions {1}.csv && "
                              "foldspan score {1}.csv --json {1}2.json",
                              run, stem, flags))
                .status == 0);
        return fmt::format(" {0}1.json {0}2.json", stem);
    };
    const std::string first = results("spectra", "");
    const Result alike = result_of("compare" + first + results("spectra_with_gaps", ""));
    CHECK(alike.across->data_sets.size() == 2);
    CHECK(warnings_of(alike).find("plans") == std::string::npos);
    CHECK_CONTAINS(shell("foldspan compare" + first + results("spectra_with_gaps", "--folds 3")).err,
                   "different plans: kfold with 10 folds and kfold with 3 folds");
    CHECK_CONTAINS(shell("foldspan compare" + first + results("spectra_with_mass", "")).err, "--accept reruns");
}

TEST_CASE("predictions are read as caret, tidymodels and mlr3 write them") {
    const std::string expected = scores_of(result_of("score " + inputs + "caret_renamed.csv"));
    // caret gives both probabilities, and that moves the last bits of the log loss.
    const auto ends = [](const std::string& arguments) {
        const Result result = result_of("score " + arguments);
        std::vector<double> numbers;
        for (const MetricResult& metric : result.models.at(0).metrics) {
            numbers.insert(numbers.end(), {metric.estimate, metric.low, metric.high});
        }
        return numbers;
    };
    for (const std::string flags : {"", " --truth obs --prediction pred"}) {
        CHECK(max_difference(ends(fmt::format("{}caret_predictions.csv{}", inputs, flags)),
                             ends(inputs + "caret_renamed.csv")) < 1e-9);
    }

    const TempFolder folder;
    const std::string renamed = read_file(inputs + "caret_renamed.csv");
    const auto under = [&](const std::string& header) {
        return "score " + folder.write("p.csv", header + renamed.substr(renamed.find('\n')));
    };
    CHECK(scores_of(result_of(under("quality,.pred_class,.pred_good,.row,id2,id"))) == expected);
    CHECK(scores_of(result_of(under("t,p,q,n,cv,rep") +
                              " --truth t --prediction p --row n --fold cv --repeat rep --columns prob_good=q")) ==
          expected);
    CHECK_CONTAINS(shell("foldspan " + under("truth,prediction,q,n,cv,r")).err, "'cv' looks like a fold or a repeat");
    CHECK_CONTAINS(shell("foldspan " + under("truth,prediction,q,n,cv,r") + " --columns fld=cv").err,
                   "Did you mean 'fold'");

    const std::string count_on = R"(awk -F, 'NR == 1 {print "truth,response,prob.good,row_ids,iteration"; next}
        {print $1 "," $2 "," $3 "," $4 "," 5 * substr($6, 4) + substr($5, 5)}' )";
    const std::string mlr3 = folder.write("m.csv", shell(count_on + inputs + "caret_renamed.csv").out);
    CHECK(scores_of(result_of("score " + mlr3)) == expected);
}

TEST_CASE("swapped probabilities stop the scoring, and another threshold does not") {
    CHECK_CONTAINS(shell("foldspan score " + inputs + "swapped_probabilities.csv --metric auc").err,
                   "--accept swapped");
    const TempFolder folder;
    const std::string low_threshold = "truth,prediction,prob_b\na,a,0.01\na,b,0.2\nb,b,0.3\nb,b,0.4\na,a,0.05\n";
    CHECK(warnings_of(result_of("score " + folder.write("p.csv", low_threshold))).find("contradict") ==
          std::string::npos);
}

TEST_CASE("an interval that excludes 0 beside a finding of no evidence is explained") {
    std::string run = "run data/tecator.csv --target fat --ignore grade --group sample";
    for (int components = 5; components < 15; ++components) {
        run += fmt::format(" --model 'pls(components={})'", components);
    }
    const Result result = result_of(run);
    const std::string text = text_of(result);
    CHECK_CONTAINS(text, "after Holm's correction for 45 pairs");
    CHECK_CONTAINS(text, "Borderline: the interval excludes 0");
    CHECK_CONTAINS(text, "once all 45 pairs are allowed for");
    for (const Comparison& pair : result.comparisons) {
        CHECK((pair.low > 0 || pair.high < 0) == (pair.p < 0.05));
    }
}

TEST_CASE("given splits that run forward are tuned as --forward tunes them") {
    const TempFolder folder;
    const std::string data = inputs + "spectra_with_mass.csv --target y ";
    for (const std::string time : {"", "--time mass_g "}) {
        const std::string plan = time + "--forward 3 --gap 2";
        const std::string splits = folder.write("s.csv", shell(fmt::format("foldspan splits {}{}", data, plan)).out);
        const auto run = [&](const std::string& flags) {
            return result_of(fmt::format("run {}--model ridge {}", data, flags)).models[0].metric("mae").per_split;
        };
        CHECK(run(fmt::format("{}--splits {}", time, splits)) == run(plan));
    }
}

TEST_CASE("automatic imputation is inside the inner folds, as a typed one is") {
    const TempFolder folder;
    const std::string punch = R"(awk -F, -v OFS=, 'NR > 1 && NR % 3 == 0 {$(NR % 9 + 4) = ""} 1' )";
    const auto check = [&](const std::string& file, const std::string& flags, const std::string& model) {
        const std::string run = fmt::format("run {} --target y --accept gaps --repeats 1 --folds 3 {} --model ",
                                            folder.write("t.csv", shell(punch + inputs + file).out), flags);
        CHECK(scores_of(result_of(run + "'" + model + "'")) == scores_of(result_of(run + "'impute | " + model + "'")));
    };
    check("spectra.csv", "", "pls");
    check("spectra.csv", "--prediction-interval 0.8", "pls(components=1..3)");
    check("one_wrong_label.csv", "--group sample", "plsda(components=1..3,probability=true)");
}

}  // namespace
TEST_CASE("the baseline keeps its prediction sets among classes of equal size") {
    const Result result = result_of("run " + inputs +
                                    "one_wrong_label.csv --target y --group sample --ignore day "
                                    "--repeats 1 --model baseline --prediction-interval 0.8");
    CHECK(result.models[0].failed_splits == 0);
    CHECK(result.models[0].metric("set_coverage").estimate >= 0.8);
}

TEST_CASE("the least p of a bootstrap counts only the pairs with the control") {
    // 2 pairs need 2 x 2 / 0.05 = 80 replicates, and all 3 would need 120.
    const std::string run = "run " + inputs +
                            "spectra.csv --target y --bootstrap 100 --compare percentile --model baseline "
                            "--model 'pls(components=1)' --model 'pls(components=2)'";
    CHECK_CONTAINS(warnings_of(result_of(run)), "no adjusted p can fall below");
    CHECK(warnings_of(result_of(run + " --control baseline")).find("no adjusted p") == std::string::npos);
}

}  // namespace foldspan::test
