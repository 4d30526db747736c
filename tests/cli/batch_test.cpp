#include "support/runs.hpp"

#include <nlohmann/json.hpp>

using namespace foldspan;
using namespace foldspan::test;
namespace fs = std::filesystem;

namespace {

const std::string run_fat = "foldspan run data/tecator.csv --target fat --group sample --ignore grade ";

std::string numbers_in(const ShellResult& done) {
    REQUIRE_MESSAGE(done.status == 0, done.err);
    return numbers_of(from_json(done.out));
}

/// Starts `command`, and signals it once `file` exists.
ShellResult interrupt(const std::string& command, const std::string& file, const std::string& signal) {
    return shell(command + " & job=$!; while [ ! -s " + file + " ] && kill -0 $job; do sleep 0.02; done; sleep 0.2; " +
                 "kill -" + signal + " $job; wait $job");
}

}  // namespace

TEST_CASE("shards merge to the bytes of one process, without the data") {
    const TempFolder folder;
    const std::string study = run_fat + "--model 'pls(components=5)' --model 'forest(trees=2)' --repeats 2 ";
    const std::string whole = numbers_in(shell(study + "--json - --predictions " + folder.path("whole.csv")));
    const auto shard = [&](int index) {
        return shell(study + "--predictions " + folder.path("unused.csv") + " --checkpoint " + folder.path("saved") +
                     " --shard " + std::to_string(index) + "/3");
    };
    const std::string merge = "cd " + folder.path() + "; foldspan merge saved --json - --predictions merged.csv";
    CHECK(shard(0).status == 0);
    CHECK_CONTAINS(shard(2).err, "foldspan merge");
    const ShellResult early = shell(merge);
    CHECK(early.status == 2);
    CHECK_CONTAINS(early.err, "missing shard 1 of 3");
    CHECK_FALSE(fs::exists(folder.path("merged.csv")));
    CHECK(shard(1).out.empty());
    CHECK(numbers_in(shell(merge)) == whole);
    CHECK((read_file(folder.path("merged.csv")) == read_file(folder.path("whole.csv"))));
    CHECK_FALSE(fs::exists(folder.path("unused.csv")));
}

TEST_CASE("each of the three signals stops a large forest, with status 3 and no outputs") {
    for (const std::string signal : {"INT", "TERM", "USR1"}) {
        const TempFolder folder;
        const ShellResult stopped =
            interrupt(run_fat + "--model 'forest(trees=100000)' --threads 1 --checkpoint " + folder.path("saved") +
                          " --json " + folder.path("out.json") + " --predictions " + folder.path("out.csv"),
                      folder.path("saved/shard-0-of-1.journal"), signal);
        CHECK(stopped.status == 3);
        CHECK_CONTAINS(stopped.err, "run the same command again");
        CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
    }
}

TEST_CASE("a signal also ends work that does not listen") {
    const TempFolder folder;
    const std::string fifo = folder.path("fifo");
    // The writer gets past opening the FIFO only once foldspan is reading it, and then sends nothing.
    const ShellResult stopped = shell("mkfifo " + fifo + "; foldspan run " + fifo + " --target y & job=$!; exec 3>" +
                                      fifo + "; kill -TERM $job; wait $job");
    CHECK(stopped.status == 3);
    CHECK_CONTAINS(stopped.err, "--checkpoint DIR");
}

TEST_CASE("a journal that cannot grow is a clear error, and the run resumes once it can") {
    const TempFolder folder;
    const std::string study = run_fat + "--model 'ridge(alpha=1)' --json - ";
    const std::string saved = study + "--checkpoint " + folder.path("saved");
    const ShellResult full = shell("ulimit -f 60; " + saved);
    CHECK(full.status == 1);
    CHECK_CONTAINS(full.err, "Make room");
    const ShellResult resumed = shell(saved);
    CHECK_CONTAINS(resumed.err, "resuming");
    CHECK(numbers_in(resumed) == numbers_in(shell(study)));
}

TEST_CASE("wrong batch flags and paths are refused before the long work") {
    const TempFolder folder;
    const std::string file = folder.write("file", "");
    const std::vector<std::pair<std::string, std::string>> cases{
        {"--shard 0/2", "needs --checkpoint"},
        {"--shard 2/2 --checkpoint " + folder.path("c"), "0 to N - 1"},
        {"--shard 1 --checkpoint " + folder.path("c"), "I/N"},
        {"--checkpoint ''", "empty"},
        {"--checkpoint " + file, "checkpoint folder"},
        {"--checkpoint " + file + "/below", "checkpoint folder"},
        {"--predictions " + folder.path("no/such.csv"), "folder exists"},
        {"--predictions - --json -", "--predictions"},
        {"--predictions " + file + " --json " + file, "--predictions"},
        {"--threads 0", "1 or more"},
        {"--memory lots", "500M"},
        {"--memory 1M", "needs at least"},
        {"--cpu-level sse", "avx2"},
        {"--method split", "--prediction-interval"},
        {"--model forest", "two models are named"}};
    const std::string endless = "timeout 20 " + run_fat + "--model forest --bootstrap 1000000 ";
    for (const auto& [flags, fragment] : cases) {
        CAPTURE(flags);
        const ShellResult refused = shell(endless + flags);
        CHECK(refused.status == 2);
        CHECK_CONTAINS(refused.err, fragment);
    }
    CHECK_FALSE(fs::exists(folder.path("c")));
}

TEST_CASE("threads come from the flag, else from Slurm") {
    const std::string quick = run_fat + "--model baseline --json - ";
    CHECK(from_json(shell("SLURM_CPUS_PER_TASK=1 " + quick).out).run.threads == 1);
    CHECK(from_json(shell("SLURM_CPUS_PER_TASK=1 " + quick + "--threads 7").out).run.threads == 7);
    CHECK_CONTAINS(shell("SLURM_MEM_PER_NODE=2 " + quick).err, "the limit is 2 MiB");
}

TEST_CASE("a dry run prints fits, memory and time, and writes nothing") {
    const TempFolder folder;
    const ShellResult dry =
        shell(run_fat + "--model 'ridge(alpha=1)' --repeats 7 --permutations 99 --dry-run --checkpoint " +
              folder.path("saved") + " --json " + folder.path("out.json"));
    CHECK(dry.status == 0);
    CHECK_CONTAINS(dry.out, " 7000 ");
    CHECK_CONTAINS(dry.out, "memory: about");
    CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("a dry run says what the checks have done") {
    const ShellResult dry =
        shell("foldspan run data/tecator.csv --target fat --ignore grade --model pls --dry-run --json -");
    CHECK_CONTAINS(dry.err, "--accept ids undoes this");
    CHECK_CONTAINS(nlohmann::json::parse(dry.out).at("notices").dump(), "--accept ids undoes this");
}

TEST_CASE("a dry run prints JSON on request") {
    const auto printed =
        nlohmann::json::parse(shell(run_fat + "--model ridge --model pls --repeats 7 --dry-run --json -").out);
    CHECK(printed.at("total").at("fits") == 140);
    CHECK(printed.at("models").at(1).at("name") == "pls");
    CHECK(printed.at("memory") >= printed.at("least_memory"));
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_CASE("under a limit on address space, a run takes fewer threads and says so") {
    const std::string run = run_fat + "--model 'forest(trees=20)' --repeats 2 --json - --threads ";
    const ShellResult limited = shell("ulimit -v 1000000; " + run + "64");
    CHECK(numbers_in(limited) == numbers_in(shell(run + "2")));
    CHECK_CONTAINS(limited.err, "allow 6 of the 64 threads");
}
#endif

TEST_CASE("the C library's choice of code for this CPU changes no bit") {
    const std::string run =
        run_fat + "--model 'log | pls' --model 'svm(c=9,gamma=0.1)' --repeats 2 --cpu-level baseline --json -";
    CHECK(numbers_in(shell("GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX " + run)) == numbers_in(shell(run)));
}

TEST_CASE("predictions may go to standard output alone") {
    const ShellResult done = shell(run_fat + "--model baseline --repeats 1 --predictions -");
    CHECK(done.out.starts_with("model,plan,repeat,fold,n_train,row,group,truth,prediction"));
    CHECK(std::ranges::count(done.out, '\n') == 216);
}

TEST_CASE("a model that fails on every split gives status 1, after the outputs") {
    const TempFolder folder;
    // Tuning needs two training rows, and has one.
    const std::string table = folder.write("two.csv", "x,y\n1,1.5\n2,2.5\n");
    const ShellResult failed =
        shell("foldspan run " + table +
              " --target y --task regression --leave-one-out --model 'ridge(alpha=[1,2])' --model baseline --json -");
    CHECK(failed.status == 1);
    CHECK_CONTAINS(failed.err, "failed on every split");
    const Result result = from_json(failed.out);
    CHECK(result.models.at(0).failed_splits == 2);
    CHECK(result.models.at(1).metric("mae").estimate == 1);
}

TEST_CASE("no output of a run replaces its data") {
    const TempFolder folder;
    const std::string bytes = read_file("data/tecator.csv");
    const std::string table = folder.write("table.csv", bytes);
    const std::string run = "foldspan run " + table + " --target fat --ignore sample,grade --model baseline ";
    CHECK(shell(run + "--json " + table).status == 2);
    CHECK(shell(run + "--predictions " + table).status == 2);
    CHECK((read_file(table) == bytes));
}
