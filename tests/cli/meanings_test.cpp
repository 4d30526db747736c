// Files that read without an error, and do not mean what they seem to.

#include "cli/faults.hpp"

namespace foldspan::test {
namespace {

TEST_CASE("two files are joined by ids that differ by a suffix, and never by position") {
    const Faults faults;
    const std::string flags = " --target status --model ridge";
    CHECK(faults.score("join_x.csv --labels join_labels.csv" + flags, "accuracy") == 1);
    CHECK(faults.score("suffix_x.csv --transpose --labels suffix_labels.csv --id filename --target k --model ridge",
                       "accuracy") > 0.99);
    faults.must("sed '2,$s/^S/patient /' join_labels.csv > other.csv");
    CHECK_CONTAINS(faults.refusal("run join_x.csv --labels other.csv" + flags), "--id");
}

TEST_CASE("one other name with a number leaves the axis as it is") {
    CHECK(difference(Faults().score("od600.csv --target y --model 'snv | pls'", "rmse"), 0.018) < 0.001);
}

TEST_CASE("gaps in a spectrum are interpolated, in a saved model too, and the guard judges the filled rows") {
    const Faults faults;
    CHECK(difference(faults.score("smooth_gaps.csv --target y --model pls", "rmse"), 0.07) < 0.01);
    CHECK(faults.score("smooth_gaps.csv --target y --model pls --accept gaps", "rmse") > 2);

    faults.must("foldspan fit smooth.csv --target y --model pls --save model.json");
    const io::Table found = faults.table("predict model.json --new smooth_new_gap.csv");
    CHECK(max_difference(numbers_in(found, "prediction"), std::vector{8.45, 1.61, 5.58, 3.68}) < 0.2);
    CHECK(texts_in(found, "flag").front() == "missing-values");
    faults.must("awk -F, -v OFS=, 'NR > 1 {$3 += 1} 1' smooth_new_gap.csv > spiked.csv");
    CHECK_CONTAINS(texts_in(faults.table("predict model.json --new spiked.csv"), "flag").front(), "unlike-training");
}

TEST_CASE("a row of sums is left out, whatever it is called") {
    const Faults faults;
    const std::string flags = " --target y --model ridge";
    for (const std::string file : {"total.csv", "pivot_total.csv"}) {
        faults.must(fmt::format("sed '$d' {0} > clean.csv && sed '$s/^[^,]*/合計/' {0} > other.csv", file));
        const double clean = faults.score("clean.csv" + flags, "rmse");
        CHECK(faults.score(file + flags, "rmse") == clean);
        CHECK(faults.score("other.csv" + flags, "rmse") == clean);
        CHECK(faults.score(file + flags + " --accept totals", "rmse") > 2 * clean);
    }
    faults.must("awk -F, -v OFS=, '1; END {for (i = 2; i <= NF; ++i) $i *= 2; print}' total.csv > twice.csv");
    CHECK(faults.result("run twice.csv" + flags).data.rows == 40);
}

TEST_CASE("a number that may stand for a missing value stops the run") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("run code_target.csv --target y"), "--missing -999");
    CHECK_CONTAINS(faults.refusal("run code_9999.csv --target y"), "--missing 9999");
    CHECK(difference(faults.score("code_target.csv --target y --model ridge --missing -999", "rmse"), 0.51) < 0.03);
}

TEST_CASE("labels in several cases are one class, unless they are as short as genotypes") {
    const Faults faults;
    const Result result = faults.result("run case.csv --target status --model ridge");
    CHECK(result.data.classes.size() == 2);
    CHECK(result.models[0].metric("accuracy").estimate == 1);
    faults.must("sed 's/healthy$/AA/; s/Healthy$/Aa/; s/[Ss]ick$/aa/' case.csv > genes.csv");
    CHECK_CONTAINS(faults.refusal("run genes.csv --target status"), "--accept lookalikes");
}

TEST_CASE("a target of doubtful meaning stops the run") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("run na_class.csv --target region"), "--not-missing NA");
    const auto classes = [&](const std::string& flag) {
        return faults.result("run na_class.csv --target region --model baseline " + flag).data.classes.size();
    };
    CHECK(classes("--not-missing NA") == classes("--missing NA") + 1);
    CHECK_CONTAINS(faults.refusal("run days.csv --target days"), "--task regression");
    CHECK(faults.result("run days.csv --target days --model ridge --task regression").data.classes.empty());
    CHECK_CONTAINS(faults.refusal("run mixed_enc.csv --target status"), "--encoding");
}

TEST_CASE("what may be a category or a group stops the run") {
    const Faults faults;
    const std::string run = "many_levels.csv --target y --model ridge";
    const std::string message = faults.refusal("run " + run);
    for (const char* way : {"--categorical 'agent'", "--group 'agent'", "--ignore 'agent'"}) {
        CHECK_CONTAINS(message, way);
    }
    CHECK(difference(faults.score(run + " --repeats 2 --categorical agent", "r2"), 0.89) < 0.01);
}

TEST_CASE("an empty category is a level") {
    CHECK(difference(Faults().score("telling_gaps.csv --target y --model 'logistic(c=1)' --metric auc", "auc"), 0.78) <
          0.01);
}

TEST_CASE("scores are compared in the long form, and beside the index of pandas") {
    const Faults faults;
    const Across across = faults.result("compare scores_long.csv").across.value();
    CHECK(across.models == std::vector<std::string>{"A", "B", "C"});
    CHECK(across.scores.at(1).at(0) == 0.654);
    faults.must("awk -F, -v OFS=, '{print $3, $2, $1}' scores_long.csv > turned.csv");
    CHECK(faults.result("compare turned.csv").across.value().scores == across.scores);
    faults.folder.write("index.csv", ",set,A,B\n0,a,.9,.8\n1,b,.7,.6\n2,c,.6,.75\n");
    const Across indexed = faults.result("compare index.csv").across.value();
    CHECK(indexed.data_sets == std::vector<std::string>{"a", "b", "c"});
    CHECK(max_difference(indexed.mean_ranks, std::vector{4.0 / 3, 5.0 / 3}) < 1e-12);
}

TEST_CASE("a table of scores with a count, an unknown direction or folds stops the comparison") {
    const Faults faults;
    CHECK_CONTAINS(faults.refusal("compare scores_with_count.csv"), "--ignore 'n_samples'");
    CHECK(faults.result("compare scores_with_count.csv --ignore n_samples").across.value().models.size() == 3);
    CHECK_CONTAINS(faults.refusal("compare rmse_table.csv"), "--lower-is-better");
    CHECK(faults.result("compare rmse_table.csv --lower-is-better").across.value().mean_ranks.at(0) == 1);
    CHECK_CONTAINS(faults.refusal("compare folds.csv"), "foldspan score");
}

TEST_CASE("probabilities that contradict the predictions stop the scoring") {
    CHECK_CONTAINS(Faults().refusal("score swapped.csv"), "--accept swapped");
}

TEST_CASE("a name with a comma is one name, and a label in single quotes is that label") {
    const Faults faults;
    faults.must(R"(sed '1s/^u/"1,3-diol"/' threshold.csv > diol.csv)");
    faults.folder.write("study.toml", R"toml(target = "y"
ignore = ["1,3-diol"]
[models]
a = "ridge(alpha=1)"
b = "baseline"
[[data]]
file = "diol.csv"
[[data]]
name = "again"
file = "diol.csv"
)toml");
    CHECK(faults.result("study study.toml").results.at(0).data.features == 1);
    faults.must(R"(sed "s/yes/'1'/; s/no/'0'/" threshold.csv > quoted.csv)");
    const std::string flags = " --target y --model 'ridge(alpha=1)' --positive ";
    CHECK(faults.score("quoted.csv" + flags + "0", "sensitivity") ==
          faults.score("threshold.csv" + flags + "no", "sensitivity"));
}

}  // namespace
}  // namespace foldspan::test
