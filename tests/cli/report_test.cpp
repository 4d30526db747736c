#include "support/check.hpp"
#include "support/files.hpp"

#include <foldspan/json.hpp>

using namespace foldspan;

namespace {

const char* const run_tecator =
    "foldspan run data.csv --target grade --ignore fat --group sample --model 'plsda(components=8)' "
    "--model baseline --folds 5 --repeats 2 ";

/// A folder with data.csv and saved.json.
class Desk {
public:
    Desk() {
        folder_.write("data.csv", test::read_file("data/tecator.csv"));
        folder_.write("saved.json", test::read_file("tests/io/format1_run.json"));
    }

    [[nodiscard]] test::ShellResult run(const std::string& command) const {
        return test::shell("cd '" + folder_.path() + "' && " + command);
    }
    [[nodiscard]] std::string read(const std::string& name) const { return test::read_file(folder_.path(name)); }

    void check_refused(const std::string& command, const std::string& message) const {
        const test::ShellResult result = run(command);
        CHECK_MESSAGE(result.status == 2, command);
        CHECK(result.out.empty());
        CHECK_CONTAINS(result.err, message);
    }

private:
    test::TempFolder folder_;
};

}  // namespace

TEST_CASE("report: a saved result gives the run's own text, page and JSON") {
    const Desk desk;
    const auto first = desk.run(std::string(run_tecator) + "--train-scores --json a.json --html a.html");
    const auto again = desk.run("foldspan report - --json b.json --html b.html < a.json");
    REQUIRE_MESSAGE(first.status == 0, first.err);
    REQUIRE_MESSAGE(again.status == 0, again.err);
    CHECK_CONTAINS(first.out, "215 rows, 100 features, 193 groups");
    CHECK(again.out == first.out);
    CHECK((desk.read("b.json") == desk.read("a.json")));
    CHECK((desk.read("b.html") == desk.read("a.html")));
}

TEST_CASE("report: --json - prints the JSON alone, and warnings go to standard error") {
    const Desk desk;
    const auto result = desk.run("foldspan report saved.json --json -");
    CHECK(result.out == desk.read("saved.json"));
    CHECK(result.err == "warning: About the data.\nwarning: About the machine.\n");
    CHECK(from_json(desk.run(std::string(run_tecator) + "--json -").out).plan.splits == 10);
}

TEST_CASE("report: tables and the methods paragraph") {
    const Desk desk;
    CHECK(desk.run("foldspan report saved.json --format csv").out.starts_with("model,metric,estimate,low,high,"));
    CHECK_CONTAINS(desk.run("foldspan report saved.json --table splits").out, "| smooth | 1 | 0 | 1 | 0.960 | 0.800 |");
    CHECK_CONTAINS(desk.run("foldspan report saved.json --format latex").out, "\\caption{Scores of each split.}");
    CHECK(desk.run("foldspan report saved.json --methods --name Reds").out.starts_with("The data (Reds) comprised"));
}

TEST_CASE("report: --figures writes files in place of the text") {
    const Desk desk;
    const auto result = desk.run("foldspan report saved.json --figures paper");
    CHECK(result.status == 0);
    CHECK(result.out.empty());
    CHECK_CONTAINS(desk.read("paper/figure-01.svg"), "Accuracy of each model");
    desk.check_refused("foldspan report saved.json --figures data.csv", "cannot make the folder 'data.csv'");
    CHECK_CONTAINS(desk.run("foldspan report saved.json").out, "--show all adds");
}

TEST_CASE("report: wrong requests are refused before anything is written") {
    const Desk desk;
    const std::string saved = desk.read("saved.json");
    desk.check_refused("foldspan report data.csv", "data.csv: not valid JSON");
    desk.check_refused("foldspan report saved.json --format word", "markdown, latex and csv");
    desk.check_refused("foldspan report saved.json --table summary,ranks", "nothing for the table 'ranks'");
    desk.check_refused("foldspan report saved.json --table all --format csv", "one table");
    desk.check_refused("foldspan report saved.json --methods --html -", "need a file");
    desk.check_refused("foldspan report saved.json --html ./saved.json", "would replace the input");
    desk.check_refused("foldspan report saved.json --json x --html ./x", "both write to");
    desk.check_refused("foldspan report saved.json --json - --html -", "both write to standard output");
    desk.check_refused(std::string(run_tecator) + "--show acuracy --json saved.json", "Did you mean 'accuracy'?");
    desk.check_refused(std::string(run_tecator) + "--show rmse", "no metric for 2 classes");
    desk.check_refused(std::string(run_tecator) + "--html no/folder/a.html", "no/folder");
    CHECK(desk.read("saved.json") == saved);
}

TEST_CASE("report: an output that fails does not keep back the others") {
    const Desk desk;
    const auto result = desk.run("foldspan report saved.json --json /dev/full --html page.html");
    CHECK(result.status == 1);
    CHECK_CONTAINS(result.err, "/dev/full");
    CHECK_CONTAINS(result.out, "smooth leads");
    CHECK(desk.read("page.html").ends_with("</html>\n"));
}
