#pragma once

#include "request/resolve.hpp"

#include <functional>
#include <span>

namespace foldspan::cli {

using request::Request;

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 3 };

/// A subcommand. It reports errors by throwing; run_program() turns them into a message and an exit status.
struct Command {
    request::Command id;
    std::string name;
    std::string summary;
    std::string examples;  ///< Indented command lines.
    std::function<ExitStatus(const Request&)> run;
};

/// Parses the arguments, runs the chosen command and returns the exit status.
int run_program(const std::string& program, std::span<const Command> commands, int argc, char** argv);

/// Where a run is computed. The MPI program has its own.
struct Machine {
    /// May change a run's request, or refuse it.
    std::function<void(Request&)> adjust = [](Request& /*request*/) {};
    /// `index` counts the data sets of a study.
    std::function<Result(const request::Evaluation&, std::size_t index)> compute = [](const request::Evaluation& run,
                                                                                      std::size_t /*index*/) {
        return evaluate(run.data, run.models, run.plan, run.options);
    };
};

Command run_command(const Machine& machine = {});
Command study_command(const Machine& machine = {});

// The work of the other commands, which main() lists.
ExitStatus write_plan(const Request& request);
ExitStatus score_files(const Request& request);
ExitStatus compare_files(const Request& request);
ExitStatus fit_and_save(const Request& request);
ExitStatus predict_rows(Request request);
ExitStatus merge_shards(const Request& request);
ExitStatus report_again(const Request& request);

// The parts of `foldspan run` that studies and the MPI program use too.

/// Reads the data, and turns the request into what evaluate() takes.
request::Evaluation read_run(const Request& request, std::stop_token stop);

/// What to tell the user after a signal.
std::string how_to_resume(const Request& request);

/// Calls `work` with a token that signals trigger, and says how to resume if they do.
ExitStatus until_signal(const Request& request, const std::function<ExitStatus(const std::stop_token&)>& work);

/// Computes a whole run, writes its files and prints the report. The run at `index` of a study prints none, and adds
/// its result to `results` before anything is written.
ExitStatus run_whole(const Request& request, request::Evaluation run, const Machine& machine, std::size_t index = 0,
                     std::vector<Result>* results = nullptr);

/// Computes one shard into the checkpoint.
RunFacts run_shard(const Request& request, request::Evaluation run);

}  // namespace foldspan::cli
