#include "releases/compare_runs.hpp"

#include <foldspan/report.hpp>

#include <fmt/core.h>

namespace foldspan::test {
namespace {

const std::string left_by_0_3 = "tests/releases/0.3/";

TEST_CASE("the model files of 0.3 predict what they did then") {
    for (const std::string name : {"risks", "targets", "trees"}) {
        INFO(name);
        check_predictions(left_by_0_3 + name + "_model.json.gz", left_by_0_3 + "new.csv", left_by_0_3 + name + ".csv");
    }
}

TEST_CASE("the results of 0.3 open whole, and its checkpoints merge to their estimates") {
    for (const std::string name : {"risks", "targets", "many", "trees"}) {
        INFO(name);
        const std::string then = read_file(left_by_0_3 + name + ".json");
        check_holds(to_json(from_json(then)), then);
        CHECK_CONTAINS(html_report(from_json(then)), "<figure>");
        check_holds(to_json(merge({left_by_0_3 + name})), then, "/estimate");
    }
}

// A checkpoint belongs to one architecture.
#if defined(__x86_64__)
TEST_CASE("the checkpoints of 0.3 resume without a fit") {
    for (const std::string name : {"risks", "targets", "many", "trees"}) {
        INFO(name);
        const TempFolder checkpoint;
        std::filesystem::copy(left_by_0_3 + name, checkpoint.path());
        const std::string resumed = output_of(
            fmt::format("{}runs.sh run {} --repeats 2 --json - --checkpoint {}", left_by_0_3, name, checkpoint.path()));
        CHECK(from_json(resumed).run.splits_computed == 0);
        check_holds(resumed, read_file(left_by_0_3 + name + ".json"), "/estimate");
    }
}
#endif

}  // namespace

}  // namespace foldspan::test
