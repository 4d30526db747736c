#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/json.hpp>

#include <algorithm>

namespace foldspan {
namespace {

using test::shell;

const std::string fat = " data/tecator.csv --target fat --ignore grade --group sample ";

/// The result that a command writes with --json.
Result result_of(const std::string& command) {
    const test::ShellResult done = shell(command + " --json -");
    REQUIRE_MESSAGE(done.status == 0, done.err);
    return from_json(done.out);
}

void check_refused(const std::string& command, const std::string& fragment) {
    const test::ShellResult done = shell(command);
    CAPTURE(command);
    CHECK(done.status == 2);
    CHECK(done.out == "");
    CHECK_CONTAINS(done.err, fragment);
}

TEST_CASE("score on the predictions of run gives its estimates, intervals and comparisons") {
    const test::TempFolder folder;
    const std::string file = folder.path("p.csv");
    Result ran = result_of(
        "foldspan run data/tecator.csv --target grade --ignore fat --group sample --model 'plsda(components=8)' "
        "--model 'forest(trees=3)' --repeats 5 --level 0.9 --predictions " +
        file);
    Result scored = result_of("foldspan score - --level 0.9 < " + file);
    CHECK(scored.data.groups == ran.data.groups);
    for (Result* result : {&ran, &scored}) {
        *result = {.models = result->models, .comparisons = result->comparisons, .winner = result->winner};
        for (ModelResult& model : result->models) {
            model.identity.clear();
        }
    }
    CHECK(ran.comparisons.size() == 1);
    CHECK(to_json(ran) == to_json(scored));

    check_refused("foldspan score " + file + " --interval nested-cv", "predictions alone");
    check_refused("foldspan score " + file + " --truth fat", "--truth");
    check_refused("foldspan score " + file + " --json " + file, "p.csv");
    CHECK(result_of("foldspan score " + file + " --where repeat=0 --ignore plan").plan.splits == 10);
}

TEST_CASE("compare takes a table, in either direction") {
    const test::TempFolder folder;
    const std::string file = folder.write("s.csv", "set,A,B\nx,0.9,0.8\ny,0.7,0.6\nz,0.5,0.4\n");
    CHECK(result_of("foldspan compare " + file).across.value().mean_ranks == std::vector{1.0, 2.0});
    CHECK(result_of("foldspan compare --lower-is-better " + file).across.value().mean_ranks == std::vector{2.0, 1.0});
    CHECK(result_of("foldspan compare --metric rmse - < " + file).across.value().mean_ranks == std::vector{2.0, 1.0});
    CHECK_CONTAINS(shell("foldspan compare " + file).out, "Friedman");
    check_refused("foldspan compare --metric auc --lower-is-better " + file, "contradicts");
    check_refused("foldspan compare " + file + " " + file, "one table of scores");
}

TEST_CASE("compare takes result files") {
    const test::TempFolder folder;
    const auto result_file = [&](const std::string& grade) {
        const std::string file = folder.path(grade + ".json");
        const std::string models = "--model 'pls(components=8)' --model baseline --model 'ridge(alpha=1)' --repeats 1";
        CHECK(shell("foldspan run" + fat + models + " --where grade=" + grade + " --json " + file).status == 0);
        return " " + file;
    };
    const std::string lean = result_file("lean");
    const std::string both = lean + result_file("fatty");
    const Result result = result_of("foldspan compare --ignore baseline --metric mae" + both);
    CHECK(result.across.value().mean_ranks == std::vector{1.0, 2.0});
    CHECK(result.across->scores.at(0).at(0) == read_json(lean.substr(1)).models[0].metric("mae").estimate);
    check_refused("foldspan compare" + lean, "at least 2 data sets");
    check_refused("foldspan compare --ignore baselin" + both, "Did you mean 'baseline'");
}

TEST_CASE("predict writes each new row with its id, and inf where there is no bound") {
    const test::TempFolder folder;
    const std::string data = folder.write("d.csv", "x,y\n1,2.5\n2,4.5\n3,6.5\n4,8.5\n5,10.5\n6,12.5\n");
    const std::string calibration = folder.write("c.csv", "x,y\n1,8.5\n2,9.5\n3,10.5\n");
    const std::string fresh = folder.write("n.csv", "id,x\n\"a,b\",3\n=1+1,4\n");
    const std::string command = "foldspan predict " + data + " --target y --model baseline --new " + fresh;

    const test::ShellResult bounded = shell(command + " --level 0.5 --calibration " + calibration);
    CHECK(bounded.out.starts_with("row,prediction,low,high,id,flag,distance\n0,7.5,5.5,9.5,\"a,b\",,"));
    CHECK_CONTAINS(bounded.out, "\n1,7.5,5.5,9.5,'=1+1,,");
    const test::ShellResult unbounded = shell(command + " --level 0.9");
    CHECK(unbounded.status == 0);
    CHECK_CONTAINS(unbounded.out, "0,7.5,-inf,inf");
    CHECK_CONTAINS(unbounded.err, "9 are needed");

    CHECK(shell(command + " --level 0.9 --predictions " + folder.path("out.csv")).out == "");
    CHECK(test::read_file(folder.path("out.csv")) == unbounded.out);
    check_refused(command + " --predictions " + fresh, "would replace the input");
    check_refused(command + " --method cqr", "such as boost");
    check_refused(command + " --method conformal", "jackknife+");
    check_refused(command + " --method split --folds 3", "cv+ alone");
    check_refused(command + " --model ridge", "exactly one --model");
    check_refused("foldspan predict " + data + " --target y --model ridge", "--new FILE");
}

TEST_CASE("predict tunes, and says what it chose") {
    const test::ShellResult done = shell("foldspan predict" + fat + "--model pls --new data/tecator.csv");
    CHECK(done.status == 0);
    CHECK(std::ranges::count(done.out, '\n') == 216);
    CHECK_CONTAINS(done.err, "tuning chose components=");
}

}  // namespace
}  // namespace foldspan
