#include "support/check.hpp"
#include "support/files.hpp"
#include "support/runs.hpp"

#include <foldspan/json.hpp>

#include <doctest/doctest.h>

#include <filesystem>

namespace foldspan::test {
namespace {

constexpr std::string_view head = R"toml(folds = 3
repeats = 2
group = "sample"
features = "x_001..x_012"

[models]
near = "knn(k=[1,5])"
linear = "scale | ridge(alpha=0.01)"
)toml";

std::string data_set(const std::string& name, const std::string& more = "target = \"grade\"\nignore = []\n") {
    return "\n[[data]]\nname = \"" + name + "\"\nfile = \"meat.csv\"\n" + more;
}

/// A folder with the data, away from the working folder, so that paths must be taken from the study file.
struct Study {
    Study() { std::filesystem::copy_file("data/tecator.csv", folder.path("meat.csv")); }

    [[nodiscard]] ShellResult run(const std::string& text, const std::string& flags = "--json -") const {
        return shell("foldspan study " + folder.write("study.toml", text) + " " + flags);
    }

    TempFolder folder;
    std::string two = std::string(head) + data_set("all") +
                      data_set("two/grades", "target = \"grade\"\nwhere = \"grade=lean,fatty\"\n");
};

std::string numbers_in(const ShellResult& done) {
    REQUIRE_MESSAGE(done.status == 0, done.err);
    Result study = from_json(done.out);
    for (Result& result : study.results) {
        result.run = {};
    }
    return numbers_of(study);
}

std::size_t computed_in(const ShellResult& done) {
    std::size_t computed = 0;
    for (const Result& result : from_json(done.out).results) {
        computed += result.run.splits_computed;
    }
    return computed;
}

TEST_CASE("a study holds each data set's own run, and their comparison") {
    const Study study;
    const Result result = from_json(study.run(study.two, "--json - --html " + study.folder.path("page.html")).out);
    const ShellResult alone =
        shell("foldspan run " + study.folder.path("meat.csv") +
              " --name all --target grade --group sample --features x_001..x_012 --folds 3 --repeats 2 "
              "--model 'near=knn(k=[1,5])' --model 'linear=scale | ridge(alpha=0.01)' --json -");
    CHECK(numbers_of(result.results.at(0)) == numbers_of(from_json(alone.out)));
    const Across across = result.across.value_or(Across());
    CHECK(across.data_sets == std::vector<std::string>{"all", "two/grades"});
    CHECK(across.models == std::vector<std::string>{"near", "linear"});
    CHECK(across.scores.at(1).at(0) == result.results.at(1).models[0].metric("accuracy").estimate);

    const std::string page = read_file(study.folder.path("page.html"));
    for (const char* part : {"Critical-difference", "CPU seconds", "two/grades: predicting grade"}) {
        CHECK(page.find(part) != std::string::npos);
    }
    const std::string report = "foldspan report " + study.folder.write("study.json", to_json(result));
    CHECK_CONTAINS(shell(report + " --table study --format csv").out,
                   "data_set,model,metric,estimate,low,high,cpu_seconds\nall,near,accuracy,");
    CHECK_CONTAINS(shell(report + " --data all").out, "all: 215 rows");
    CHECK_CONTAINS(shell(report + " --data al").err, "Did you mean 'all'?");
}

TEST_CASE("sharded or extended, a study gives the same bytes and computes only what is missing") {
    const Study study;
    const std::string saved = "--checkpoint " + study.folder.path("saved");
    for (const char* shard : {"0/2", "1/2"}) {
        CHECK(study.run(study.two, saved + " --shard " + shard).status == 0);
    }
    const ShellResult joined = study.run(study.two, saved + " --json -");
    CHECK(numbers_in(joined) == numbers_in(study.run(study.two)));
    CHECK(computed_in(joined) == 0);

    std::string more = study.two + data_set("third", "target = \"grade\"\nfeatures = \"x_050..x_060\"\n");
    more.insert(head.size(), "pls = \"plsda(components=3)\"\n");
    CHECK_CONTAINS(study.run(more, saved + " --dry-run").out, "third: pls");
    const ShellResult extended = study.run(more, saved + " --json -");
    CHECK(numbers_in(extended) == numbers_in(study.run(more)));
    CHECK(computed_in(extended) == (2 + 3) * 6);
}

TEST_CASE("a data set that fails is reported, and the rest go on") {
    const Study study;
    const ShellResult done =
        study.run(std::string(head) + data_set("wrong", "target = \"grades\"\n") + study.two.substr(head.size()));
    CHECK(done.status == 1);
    const Result result = from_json(done.out);
    CHECK(result.results.size() == 2);
    CHECK_CONTAINS(result.warnings.at(0), "'wrong' failed");
    CHECK_CONTAINS(result.warnings.at(0), "study.toml, line 13: ");
    CHECK_CONTAINS(study.run(std::string(head) + data_set("one"), "").out, "too few models or data sets");
}

TEST_CASE("a data set may have its own plan, models and metric") {
    const Study study;
    const Result result =
        from_json(study
                      .run("control = \"linear\"\n" + std::string(head) + "none = \"baseline\"\n" + data_set("grades") +
                           data_set("fat", "target = \"fat\"\nbootstrap = 5\nmodels.near = \"knn(k=2)\"\n"))
                      .out);
    const Result& fat = result.results.at(1);
    CHECK(fat.plan.kind == PlanKind::bootstrap);
    CHECK(fat.models.at(0).identity.starts_with("knn(k=2,"));
    CHECK(result.statistics.metric == "rank");
    // The lowest RMSE ranks first.
    const auto rmse_of = [](const ModelResult& model) { return model.metric("rmse").estimate; };
    const auto best = static_cast<std::size_t>(std::ranges::min_element(fat.models, {}, rmse_of) - fat.models.begin());
    CHECK(result.across.value_or(Across()).scores.at(1).at(best) == 1);
    for (const Result* compared : {&result, &fat}) {
        REQUIRE(compared->comparisons.size() == 2);
        const auto [least, most] = std::minmax(compared->comparisons[0], compared->comparisons[1],
                                               [](const Comparison& a, const Comparison& b) { return a.p < b.p; });
        CHECK(least.p_adjusted == std::min(2 * least.p, 1.0));
        CHECK((most.a == "linear" || most.b == "linear"));
    }
}

TEST_CASE("a mistake in a study file is named with its line, before any work") {
    const Study study;
    for (const auto& [line, message] :
         std::vector<std::pair<std::string, std::string>>{{"repeat = 3", "Did you mean 'repeats'?"},
                                                          {"seed = -1", "whole number"},
                                                          {"seed = [1, 2]", "one value"},
                                                          {"explain = \"yes\"", "true or false"},
                                                          {"time = false", "not true or false"},
                                                          {"metric = \"auk\"", "'auc'"},
                                                          {"model = \"knn(n=3)\"", "knn parameter"},
                                                          {"save = \"model.json\"", "under a [[data]]"},
                                                          {"metric = auc", "quotes"},
                                                          {"seed = 2026-01-01", "takes a text"}}) {
        const ShellResult done = study.run("# A study\n" + line + "\n" + study.two);
        CHECK(done.status == 2);
        CHECK_CONTAINS(done.err, "study.toml, line 2: ");
        CHECK_CONTAINS(done.err, message);
        CHECK(done.err.find("(1 of 2)") == std::string::npos);
    }
    CHECK_CONTAINS(study.run(std::string(head)).err, "[[data]]");
    CHECK_CONTAINS(study.run(study.two + data_set("all")).err, "two data sets are named 'all'");
    CHECK_CONTAINS(study.run(study.two, "--json " + study.folder.path("meat.csv")).err, "meat.csv");
    CHECK(read_file(study.folder.path("meat.csv")) == read_file("data/tecator.csv"));
}

TEST_CASE("score takes several files, and names a model after its file") {
    const TempFolder folder;
    const std::string first = folder.write("first.csv", "truth,prediction\n1,1.5\n2,2\n3,2\n4,4\n");
    const std::string second = folder.write("second.csv", "truth,prediction\n1,1\n2,2\n3,3\n4,6\n");
    const Result result = from_json(shell("foldspan score " + first + " " + second + " --json -").out);
    CHECK(result.models.at(0).name == "first");
    CHECK(result.models.at(0).metric("mae").estimate == 0.375);
    CHECK(result.models.at(1).metric("mae").estimate == 0.5);
    CHECK(result.comparisons.size() == 1);
    CHECK_CONTAINS(
        shell("foldspan score " + first + " " + folder.write("folds.csv", "truth,prediction,fold\n1.5,1,0\n2,2.5,1\n"))
            .err,
        "only one has a column for the fold");
    CHECK_CONTAINS(
        shell("foldspan score " + first + " " + folder.write("other.csv", "truth,prediction\n1,1.5\n2,2\n7,2\n4,4\n"))
            .err,
        "other.csv");
}

TEST_CASE("forward splits may have a window, and a gap in time") {
    const TempFolder folder;
    std::string text = "day,x,y\n";
    for (const int day : {10, 11, 12, 13, 18, 19, 20, 21, 22}) {
        text += "2026-03-" + std::to_string(day) + ",1." + std::to_string(day) + ",2." + std::to_string(day) + "\n";
    }
    const std::string splits =
        "foldspan splits " + folder.write("days.csv", text) + " --target y --time day --forward 2 ";
    // The second block begins on the 20th, so the 18th is the last day that lies two days before it.
    const std::string out = shell(splits + "--time-gap 2d --window 2").out;
    CHECK_CONTAINS(out, "\n0,0,0,train\n0,0,1,train\n0,0,3,test");
    CHECK_CONTAINS(out, "\n0,1,3,train\n0,1,4,train\n0,1,6,test");
    CHECK_CONTAINS(shell(splits + "--time-gap 1w").err, "nothing to train on");
    CHECK_CONTAINS(shell(splits + "--time-gap soon").err, "12h");
}

TEST_CASE("models without names are told apart by all of their specs") {
    const std::string common = "target = \"grade\"\nrepeats = 1\nmodel = \"plsda(components=2)\"\n";
    const std::string own = "model = [\"plsda(components=3)\", \"plsda(components=5)\"]\n";
    CHECK(from_json(Study().run(common + data_set("all", own)).out).results.at(0).models.size() == 3);
}

TEST_CASE("a study keeps its results where too few models can be ranked") {
    const Study study;
    for (const std::string common : {"", "models.both = \"baseline\"\n"}) {
        const ShellResult done =
            study.run("target = \"grade\"\nrepeats = 1\n" + common + data_set("a", "models.one = \"knn(k=1)\"\n") +
                          data_set("b", "models.two = \"knn(k=3)\"\nignore = \"fat\"\n"),
                      "--json " + study.folder.path("out.json") + " --html " + study.folder.path("out.html"));
        REQUIRE_MESSAGE(done.status == 0, done.err);
        CHECK_CONTAINS(done.err, "Ranks need at least 2 models");
        CHECK(read_json(study.folder.path("out.json")).results.size() == 2);
    }
}

}  // namespace
}  // namespace foldspan::test
