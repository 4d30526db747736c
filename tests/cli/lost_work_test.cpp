// Commands that could replace a file, drop a result or die without a word.

#include "cli/faults.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace foldspan::test {
namespace {

std::string study_of(const std::string& first, const std::string& second = "") {
    return fmt::format(R"toml(target = "y"
repeats = 2
[models]
a = "ridge(alpha=1)"
b = "baseline"
[[data]]
file = "site.csv"
{}
[[data]]
file = "smooth.csv"
{}
)toml",
                       first, second);
}

TEST_CASE("no output replaces an input, a journal, another output or a data file") {
    const Faults faults;
    const std::string run = "run site.csv --target y --model 'ridge(alpha=1)' --repeats 2 ";
    faults.must("foldspan " + run + "--checkpoint work && ln -s site.csv link.json && ln site.csv hard.json");
    const std::string journal = faults.must("printf %s work/*");
    const auto refuses = [&](const std::string& arguments) {
        const std::string sums = "find . -type f | sort | xargs cksum";
        const std::string before = faults.must(sums);
        CHECK_CONTAINS(faults.refusal(arguments), "file");
        CHECK_MESSAGE(faults.must(sums) == before, arguments);
    };
    refuses("run list.csv --files file --target y --json spec/s0.csv");
    for (const std::string& flags :
         std::vector<std::string>{"--predictions ./site.csv", "--json link.json", "--json hard.json",
                                  "--html smooth.csv", "--json a --html a", "--checkpoint work --save " + journal}) {
        refuses(run + flags);
    }
    for (const std::string& study : {study_of("predictions = \"smooth.csv\""), study_of("", "json = \"study.toml\""),
                                     study_of("json = \"a.json\"", "json = \"a.json\"")}) {
        faults.folder.write("study.toml", study);
        refuses("study study.toml");
    }
}

TEST_CASE("a data set keeps its scores when an output of its own fails") {
    const Faults faults;
    faults.folder.write("study.toml", study_of("html = \"/dev/full\""));
    const ShellResult done = faults.sh("foldspan study study.toml --json -");
    CHECK(done.status == 1);
    CHECK_CONTAINS(done.err, "/dev/full");
    CHECK(from_json(done.out).across.value().data_sets.size() == 2);
}

TEST_CASE("a locked checkpoint stops a study, and its earlier result stays") {
    const Faults faults;
    faults.folder.write("study.toml", study_of(""));
    const std::string study = "study study.toml --checkpoint work --json study.json";
    faults.must("foldspan " + study);
    const std::string before = read_file(faults.folder.path("study.json"));
    const std::string path = faults.folder.path(faults.must("find work -type f | head -1 | xargs printf %s"));
    const int journal = ::open(path.c_str(), O_RDWR);
    REQUIRE(::lockf(journal, F_TLOCK, 0) == 0);
    CHECK_CONTAINS(faults.refusal(study), "in use by another process");
    ::close(journal);
    CHECK((read_file(faults.folder.path("study.json")) == before));
}

TEST_CASE("input past a limit is refused") {
    const Faults faults;
    const auto repeated = [](std::size_t count, const auto& text) {
        std::string all;
        for (std::size_t i = 0; i < count; ++i) {
            all += text(i);
        }
        return all;
    };
    faults.folder.write("dots.toml", repeated(100'000, [](std::size_t) { return "a."; }) + "a = 1\n");
    CHECK_CONTAINS(faults.refusal("study dots.toml"), "limit of 10000");
    faults.folder.write("many.toml", study_of("") + repeated(40'000, [](std::size_t i) {
                                         return fmt::format("[[data]]\nfile = \"{}\"\n", i);
                                     }));
    CHECK_CONTAINS(faults.refusal("study many.toml"), "limit of 1000");
    const std::string scores = repeated(3000, [](std::size_t) { return ",0.5"; });
    faults.folder.write(
        "wide.csv", fmt::format("set{}\na{}\nb{}\n",
                                repeated(3000, [](std::size_t i) { return fmt::format(",m{}", i); }), scores, scores));
    CHECK_CONTAINS(faults.refusal("compare wide.csv"), "500");
}

TEST_CASE("an escape in an id reaches a terminal as text, and a file as it is") {
    const Faults faults;
    faults.folder.write("new.csv", "name,va,vb,vc,vd\n\x1b[31mred,9,9,9,9\n");
    const std::string predict = "foldspan predict total.csv --target y --model ridge --new new.csv";
    CHECK_CONTAINS(faults.must(predict), "\x1b[31mred");
    const std::string shown = faults.must("script -qec '" + predict + "' /dev/null < /dev/null");
    CHECK_CONTAINS(shown, "[31mred");
    CHECK(shown.find("\x1b[31mred") == std::string::npos);
}

TEST_CASE("a full disk gives status 1 and a message") {
    const Faults faults;
    faults.folder.write("study.toml", study_of(""));
    faults.must("foldspan score crashy.csv --json result.json");
    for (const std::string command : {"study study.toml", "report result.json", "score crashy.csv"}) {
        CAPTURE(command);
        const ShellResult full = faults.sh("foldspan " + command + " --html /dev/full");
        CHECK(full.status == 1);
        CHECK_CONTAINS(full.err, "/dev/full");
        const ShellResult limited = faults.sh("ulimit -f 8; foldspan " + command + " --html page.html > /dev/null");
        CHECK(limited.status == 1);
        CHECK_CONTAINS(limited.err, "page.html");
    }
}

}  // namespace
}  // namespace foldspan::test
