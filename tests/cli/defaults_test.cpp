// What bare models and verdicts do on tables that punish a careless default.

#include "cli/faults.hpp"
#include "support/datasets.hpp"

#include <foldspan/report.hpp>

#include <algorithm>

namespace foldspan::test {
namespace {

std::string verdict_of(const Result& result) {
    std::string text = text_report(result);
    std::ranges::replace(text, '\n', ' ');
    return text.substr(text.find("= ", text.find("== Verdict") + 11) + 2);
}

TEST_CASE("a logistic model tunes by log loss, unless a metric is named") {
    const Faults faults;
    const auto risks = [&](const std::string& flag) {
        return std::ranges::minmax(numbers_in(
            faults.table("predict risk.csv --target y --model 'scale | logistic' --new risk.csv " + flag), "prob_yes"));
    };
    CHECK(difference(risks("").min, 0.04) < 0.01);
    CHECK(difference(risks("").max, 0.29) < 0.01);
    CHECK(risks("--metric accuracy").max < 0.14);

    const ShellResult run =
        faults.sh("foldspan run risk.csv --target y --model 'scale | logistic' --metric accuracy --json -");
    CHECK(run.err.find("balance=true") == std::string::npos);
    // Every penalty gives the same accuracy, so the strongest wins on each split.
    CHECK(from_json(run.out).models.at(0).tuning.at(0).on_edge > 90);
}

TEST_CASE("a bare model on mixed units tunes whether to scale, and fixed settings mean what they say") {
    const Faults faults;
    CHECK(difference(faults.score("units.csv --target class --model ridge", "accuracy"), 0.93) < 0.02);
    CHECK(difference(faults.score("mixed_units.csv --target y --model lda", "accuracy"), 0.93) < 0.02);
    CHECK(faults.score("units.csv --target class --model ridge --accept units", "accuracy") < 0.65);
    CHECK(faults.result("run units.csv --target class --model 'knn(k=3)'").models[0].tuning.empty());
}

TEST_CASE("a built-in grid goes on past its end, and a typed one does not") {
    const Faults faults;
    const std::string run = "tecator.csv --target fat --ignore grade --group sample --folds 5 --repeats 1 --model ";
    CHECK(faults.score(run + "enet", "rmse") < 2.7);
    const Result typed = faults.result("run " + run + "'enet(alpha_share=[0.01,0.001])'");
    CHECK(typed.models[0].metric("rmse").estimate > 3);
    CHECK(typed.models[0].tuning.at(0).on_edge == 5);
}

TEST_CASE("a model that fails on the hard folds is ranked on the shared ones") {
    const Result result = Faults().result("score crashy.csv");
    REQUIRE(result.models.at(1).name == "crashy");
    CHECK(result.models[1].metric("rmse").estimate < result.models[0].metric("rmse").estimate);
    CHECK(result.winner.value().model == "good");
    CHECK_CONTAINS(verdict_of(result), "good ranks first");
}

TEST_CASE("neighbours at one distance share the vote, in any order of the rows") {
    const Faults faults;
    faults.must("{ head -1 sorted_ties.csv; tail -n +2 sorted_ties.csv | tac; } > reversed.csv");
    for (const std::string file : {"sorted_ties.csv", "reversed.csv"}) {
        // The larger class of each of the four kinds of row has 43, 36, 46 and 43 of the 200 rows.
        CHECK(difference(faults.score(file + " --target y --model 'knn(k=5)'", "accuracy"), 0.84) < 1e-12);
    }
}

TEST_CASE("the verdict on unlike test rows begins with its doubts") {
    const Faults faults;
    faults.must("head -151 tecator.csv > train.csv");
    faults.must(
        R"(awk -F, -v OFS=, 'NR > 1 {$1 = "new" NR; for (i = 4; i <= NF; ++i) $i = 3 * $i + 2} NR == 1 || NR > 151' tecator.csv > far.csv)");
    const std::string verdict = verdict_of(faults.result(
        "run train.csv --target fat --ignore grade --group sample --test far.csv --model pls --model ridge"));
    CHECK(verdict.starts_with("No model beats the baseline"));
    CHECK_CONTAINS(verdict, "100% of the test rows are unlike the training rows");
    CHECK(verdict.find("supports") == std::string::npos);
}

TEST_CASE("features are tested as the model sees them, wherever drop_missing stands") {
    const Faults faults;
    Random random(3);
    const Matrix logs = normal_matrix(60, 4, random);
    std::string text = "a,b,c,d,y\n";
    for (std::size_t row = 0; row < logs.rows(); ++row) {
        const auto cell = [&](std::size_t col) {
            return std::exp(2 * logs[row][col] + static_cast<double>(col * (row % 2)));
        };
        text += fmt::format("{},{},{},{},{}\n", cell(0), cell(1), cell(2), row % 3 == 0 ? "1" : "", row % 2);
    }
    faults.folder.write("peaks.csv", text);
    const auto tests = [&](const std::string& steps) {
        faults.must("foldspan run peaks.csv --target y --repeats 1 --explain --json r.json --model '" + steps +
                    "ridge(alpha=1)'");
        std::vector<std::string> statistics =
            texts_in(faults.table("report r.json --table features --format csv"), "statistic");
        statistics.resize(3);
        return statistics;
    };
    CHECK(tests("drop_missing | log | ") == tests("log | drop_missing | "));
    CHECK(tests("drop_missing | log | ") != tests("drop_missing | "));
}

TEST_CASE("no unit of a target changes the verdict of a study") {
    const Faults faults;
    const auto p_with = [&](double factor) {
        std::string study = "target = \"y\"\nrepeats = 2\n[models]\na = \"ridge(alpha=1)\"\nb = \"knn(k=8)\"\n";
        for (std::uint64_t set = 0; set < 8; ++set) {
            Random random(set);
            const Matrix values = normal_matrix(60, 3, random);
            std::string text = "a,b,y\n";
            for (std::size_t row = 0; row < values.rows(); ++row) {
                const double a = values[row][0];
                const double y = (set < 2 ? a * a : a) + 0.3 * values[row][2];
                text += fmt::format("{},{},{}\n", a, values[row][1], set < 2 ? factor * y : y);
            }
            study += fmt::format("[[data]]\nfile = \"{}\"\n", faults.folder.write(fmt::format("{}.csv", set), text));
        }
        faults.folder.write("study.toml", study);
        return faults.result("study study.toml").comparisons.at(0).p;
    };
    CHECK(p_with(1024) == p_with(1.0 / 1024));
}

}  // namespace
}  // namespace foldspan::test
