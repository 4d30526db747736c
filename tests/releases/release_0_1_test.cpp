#include "releases/compare_runs.hpp"
#include "run/journal/format.hpp"

#include <foldspan/report.hpp>

#include <algorithm>
#include <sstream>

namespace foldspan::test {
namespace {

const std::string old = "tests/releases/0.1/";

/// A copy of one of 0.1's checkpoints.
struct OldCheckpoint {
    TempFolder folder;
    std::string name;

    explicit OldCheckpoint(std::string run) : name(std::move(run)) { std::filesystem::copy(old + name, folder.path()); }

    [[nodiscard]] std::string command(const std::string& flags) const {
        return old + "runs.sh " + name + " " + flags + " --checkpoint " + folder.path();
    }
    [[nodiscard]] Result resume(const std::string& flags) const {
        return from_json(output_of(command(flags + " --json -")));
    }
};

Result fresh(const std::string& arguments) { return from_json(output_of(old + "runs.sh " + arguments + " --json -")); }

}  // namespace

TEST_CASE("0.1's checkpoints merge") {
    for (const std::string name : {"study", "bootstrap"}) {
        check_scores(merge({old + name}), read_json(old + name + ".json"), 0);
    }
}

// A checkpoint belongs to one architecture.
#if defined(__x86_64__)

TEST_CASE("0.1's checkpoint resumes under a raised numerics version, with a warning") {
    static_assert(run::numerics_version > 1);
    const Result resumed = OldCheckpoint("study").resume("--repeats 2");
    CHECK(resumed.run.splits_computed == 0);
    // 3 models, each on 6 splits of the data and of 2 permutations.
    CHECK(resumed.run.splits_reused == 54);
    REQUIRE(resumed.run.warnings.size() == 1);
    CHECK_CONTAINS(resumed.run.warnings[0], "reuses 54 fits that an earlier release computed");
    check_scores(resumed, read_json(old + "study.json"), 0);
}

TEST_CASE("a sharded run that 0.1 began is finished by today's shards") {
    const OldCheckpoint checkpoint("study");
    std::filesystem::remove(checkpoint.folder.path("shard-1-of-2.journal"));
    CHECK_CONTAINS(shell(checkpoint.command("--repeats 2 --shard 0/2")).err, " 0 splits computed");
    CHECK_CONTAINS(shell(checkpoint.command("--repeats 2 --shard 1/2")).err, " and 0 reused");
    const Result merged = merge({checkpoint.folder.path()});
    check_scores(merged, read_json(old + "study.json"), rounding);
    CHECK(merged.data.columns.names.at(0) == "1000");
}

TEST_CASE("0.1's checkpoint, cut short as by a kill, resumes") {
    const OldCheckpoint checkpoint("bootstrap");
    const std::string journal = checkpoint.folder.path("shard-0-of-1.journal");
    std::filesystem::resize_file(journal, std::filesystem::file_size(journal) / 2);
    const Result resumed = checkpoint.resume("--bootstrap 3");
    CHECK(resumed.run.splits_reused > 0);
    CHECK(resumed.run.splits_computed > 0);
    check_scores(resumed, read_json(old + "bootstrap.json"), rounding);
    CHECK(numbers_of(from_json(output_of("foldspan merge --json - " + checkpoint.folder.path()))) ==
          numbers_of(resumed));
}

TEST_CASE("0.1's checkpoints extend to more splits and models") {
    const std::string more = "--repeats 3 --model baseline";
    const Result extended = OldCheckpoint("study").resume(more);
    CHECK(extended.run.splits_reused == 18);
    check_scores(extended, fresh("study " + more), rounding);

    const Result longer = OldCheckpoint("bootstrap").resume("--bootstrap 5");
    CHECK(longer.run.splits_reused == 6);
    CHECK(longer.run.splits_computed == 4);
    check_scores(longer, fresh("bootstrap --bootstrap 5"), rounding);
}

TEST_CASE("work that a corrected fault made wrong is computed again, and only that") {
    const OldCheckpoint checkpoint("with_mass");
    const Result merged = merge({checkpoint.folder.path()});
    CHECK_CONTAINS(merged.run.warnings.back(), "'snv | pls(components=4)' wrong");
    CHECK_CONTAINS(merged.run.warnings.back(), "'foldspan run'");
    const double wrong = merged.models[0].metric("rmse").estimate;
    const Result resumed = checkpoint.resume("--accept all");
    CHECK(resumed.run.splits_computed == 3);
    CHECK(resumed.run.splits_reused == 3);
    CHECK_CONTAINS(resumed.run.warnings.at(0), "'snv | pls(components=4)' without regard to the spectral axis");
    CHECK(resumed.models[0].metric("rmse").estimate < wrong / 2);
    check_scores(resumed, fresh("with_mass --accept all"), rounding);
    check_scores(merge({checkpoint.folder.path()}), resumed, 0);
    CHECK(checkpoint.resume("--accept all").run.warnings.size() == 1);
}

TEST_CASE("0.1's permutations within groups and its tipped baseline are warned of, and computed again") {
    const OldCheckpoint checkpoint("wrong_label");
    const Result merged = merge({checkpoint.folder.path()});
    CHECK(merged.models[0].permutation->scheme.empty());
    CHECK_CONTAINS(merged.run.warnings.at(0),
                   "without regard to the groups with several targets, so some of its numbers");

    const Result resumed = checkpoint.resume("");
    CHECK(resumed.run.splits_reused == 3);
    CHECK(resumed.models[0].permutation->p < merged.models[0].permutation->p);
    CHECK(resumed.models[1].metric("accuracy").estimate > merged.models[1].metric("accuracy").estimate);
    check_scores(resumed, fresh("wrong_label"), rounding);
}

#endif

TEST_CASE("0.1's results make reports") {
    for (const std::string name : {"study", "bootstrap"}) {
        const Result result = read_json(old + name + ".json");
        CHECK_CONTAINS(text_report(result), result.models[0].name.substr(0, 5));
        CHECK_CONTAINS(html_report(result), "partial least squares");
        for (const std::string& table : table_names(result)) {
            std::ostringstream out;
            write_table(out, result, table, TableFormat::csv);
            CHECK(std::ranges::count(out.str(), '\n') > 1);
        }
    }
    // The models are now put into words. What was done with them is described as it was.
    const std::string then = read_file(old + "study_methods.txt");
    const std::size_t inference = then.find("The 95% intervals");
    const std::size_t end = then.find('\n');
    const std::string now = methods_text(read_json(old + "study.json"));
    CHECK_CONTAINS(now, then.substr(inference, end - inference));
    CHECK(now.ends_with(then.substr(end)));
}

TEST_CASE("a seed gives the splits that it gave in 0.1") {
    CHECK(output_of(old + "runs.sh splits --accept all") == read_file(old + "splits.txt"));
}

TEST_CASE("models have the identities that they had in 0.1") {
    CHECK(output_of("old_identities") == read_file(old + "identities.txt"));
}

}  // namespace foldspan::test
