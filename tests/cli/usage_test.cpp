#include "support/check.hpp"
#include "support/files.hpp"

#include <algorithm>

using namespace foldspan;
using test::refusal;

namespace {

const std::string tecator = " data/tecator.csv --target fat --ignore grade --group sample ";

}  // namespace

TEST_CASE("a wrong command or flag is answered with the right one") {
    CHECK_CONTAINS(refusal("rn"), "Did you mean 'run'?");
    CHECK_CONTAINS(refusal(""), "Examples:");
    CHECK_CONTAINS(refusal("run" + tecator + "--fold 5"), "Did you mean '--folds'?");
    CHECK(refusal("run" + tecator + "--jobs 5") ==
          "foldspan: 'run' has no flag '--jobs'. 'foldspan run --help' lists its flags.\n");
    CHECK_CONTAINS(refusal("run" + tecator + "--specificity 90 --task regression"), "--specificity");
    CHECK_CONTAINS(refusal("run" + tecator + "--model pls ridge"), "'ridge' belongs to no flag");
    CHECK_CONTAINS(refusal("run bench/families.toml"), "Run it with 'foldspan study'");
    CHECK_CONTAINS(refusal("run --target fat"), "DATA is missing");
    CHECK_CONTAINS(refusal("run" + tecator + "--folds"), "--folds");
    CHECK_CONTAINS(refusal("run" + tecator + "--folds -3"), "--folds takes a whole number");
    CHECK_CONTAINS(refusal("run" + tecator + "--level high"), "--level takes a number");
    CHECK_CONTAINS(refusal("run" + tecator + "--seed 1 --seed 2"), "different values: 1 and 2");
}

TEST_CASE("flags of different plans are refused, never ignored") {
    CHECK_CONTAINS(refusal("splits" + tecator + "--folds 5 --bootstrap 9"), "--folds and --bootstrap are different");
    CHECK_CONTAINS(refusal("splits" + tecator + "--leave-one-out --repeats 3"), "--repeats goes with");
    CHECK_CONTAINS(refusal("splits" + tecator + "--gap 3"), "--gap goes with --forward");
    CHECK_CONTAINS(refusal("splits" + tecator + "--time x_001"), "--time goes with --forward");
    CHECK_CONTAINS(refusal("splits" + tecator + "--folds 200"), "at most 193 folds");
}

TEST_CASE("every command's help has examples, and the version names the CPU level") {
    for (const std::string command : {"", "run", "splits", "score", "compare", "predict", "merge", "report"}) {
        const auto help = test::shell("foldspan " + command + " --help");
        CHECK(help.status == 0);
        CHECK_CONTAINS(help.out, "Examples:\n  foldspan " + command);
    }
    CHECK_CONTAINS(test::shell("foldspan --version").out, "CPU level");
}

TEST_CASE("splits keep the file's row numbers, and repeat a row that was drawn twice") {
    const test::TempFolder folder;
    const std::string file = folder.write("data.csv", "y,x\n1.5,3\n,1\n2.5,4\n0.5,9\n");
    CHECK(test::shell("foldspan splits " + file + " --target y --leave-one-out").out ==
          "repeat,fold,row,role\n"
          "0,0,2,train\n0,0,3,train\n0,0,0,test\n"
          "0,1,0,train\n0,1,3,train\n0,1,2,test\n"
          "0,2,0,train\n0,2,2,train\n0,2,3,test\n");
    CHECK(test::shell("foldspan splits " + file + " --target y --bootstrap 10 | grep -c train").out == "30\n");
}

TEST_CASE("exported splits, read back, give the same predictions") {
    std::string plan = "--bootstrap 5";
    SUBCASE("bootstrap") {}
    SUBCASE("folds") { plan = "--folds 4 --repeats 2"; }

    const test::TempFolder folder;
    const auto predictions = [&](const std::string& flags) {
        const std::string run = "foldspan run" + tecator + flags + " --model 'forest(trees=5)' --predictions -";
        return test::shell(run + " | cut -d, -f1,3-").out;
    };
    const std::string splits = folder.write("splits.csv", test::shell("foldspan splits" + tecator + plan).out);
    const std::string direct = predictions(plan);
    CHECK(std::count(direct.begin(), direct.end(), '\n') > 300);
    CHECK(predictions("--splits " + splits) == direct);
}

TEST_CASE("no output may replace the file of a plan") {
    const test::TempFolder folder;
    const std::string original = test::read_file("data/tecator.csv");
    const std::string file = folder.write("test.csv", original);
    CHECK_CONTAINS(refusal("run" + tecator + "--test " + file + " --predictions " + file), "would replace the input");
    CHECK(test::read_file(file) == original);
}
