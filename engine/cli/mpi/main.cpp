// foldspan-mpi. Rank 0 runs the ordinary command, and the others assist in each of its runs. Before each run of a
// study, it tells them the number of the data set, and after the last a word.

#include "base/text.hpp"
#include "cli/mpi/world.hpp"
#include "cli/process.hpp"
#include "cli/study_file.hpp"

#include <iostream>
#include <thread>

namespace foldspan::cli {
namespace {

/// Gives the request this rank's share of the node. Throws Error for flags that make no sense under MPI.
void adjust(const World& world, Request& request) {
    refuse_if(request.has("shard"),
              "MPI shares out the work by itself: leave out --shard, or use 'foldspan run' for shards.");
    refuse_if(request.file == "-" && world.ranks() > 1,
              "every rank reads the data itself, so DATA must be a file that all can see, not standard input.");
    const Options whole = request::run_options(request);
    request.options.threads = request.has("threads") ? whole.threads : std::min(whole.threads, world.own_cores());
    request.options.memory = request.has("memory") ? whole.memory : whole.memory / world.ranks_on_node();
    // Ranks that map a file share its pages.
    request.reading.format.largest_copy = world.ranks_on_node() > 1 ? 0 : SIZE_MAX;
}

/// As rank 0. It warns of ranks that are bound to one core.
Result coordinate(const World& world, cluster::Coordinator& coordinator, const request::Evaluation& run) {
    std::vector<std::string> warnings;
    if (world.ranks_on_one_core() > 0) {
        warnings.push_back(fmt::format(
            "binding leaves {} of {} ranks one core each. Unless you meant one rank a core, start mpirun with "
            "'--map-by ppr:1:node --bind-to none', or srun with --cpus-per-task.",
            world.ranks_on_one_core(), world.ranks()));
        // Said now as well as with the result, while the job is still worth restarting.
        std::cerr << "warning: " + warnings.back() + '\n';
    }
    Result result = coordinator.evaluate(run.data, run.models, run.plan, run.options);
    append(result.run.warnings, warnings);
    return result;
}

/// Sends the other ranks home, and ends the job if one does not go.
void dismiss(World& world, cluster::Coordinator& coordinator, ExitStatus status) {
    using namespace std::chrono_literals;
    // After a success, a rank that is deep in shared work which it no longer needs gets time to come out.
    if (!coordinator.dismiss(status == ExitStatus::done ? 10min : 3s)) {
        world.abort(static_cast<int>(status));
    }
}

void tell_all(World& world, const std::string& text) {
    for (std::size_t rank = 1; rank < world.ranks(); ++rank) {
        world.send(rank, text);
    }
}

std::optional<std::size_t> next_data_set(World& world) {
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
        if (const std::optional<cluster::Message> message = world.poll()) {
            return to_count(message->bytes);
        }
    }
}

Command command_on(const Machine& machine, bool is_study) {
    Command run = run_command(machine);
    run.summary = "As 'foldspan run', on all ranks of an MPI job. 'foldspan-mpi study' works likewise";
    run.examples =
        "  mpirun --map-by ppr:1:node --bind-to none foldspan-mpi run table.csv --target fat --model forest\n";
    return is_study ? study_command(machine) : run;
}

int lead_run(World& world, int argc, char** argv) {
    cluster::Coordinator coordinator(world);
    const Machine machine{
        [&](Request& request) { adjust(world, request); },
        [&](const request::Evaluation& run, std::size_t /*index*/) { return coordinate(world, coordinator, run); }};
    const int status = run_program("foldspan-mpi", std::array{command_on(machine, false)}, argc, argv);
    dismiss(world, coordinator, static_cast<ExitStatus>(status));
    return status;
}

int lead_study(World& world, int argc, char** argv) {
    const auto compute = [&](const request::Evaluation& run, std::size_t index) {
        tell_all(world, std::to_string(index));
        cluster::Coordinator coordinator(world);
        try {
            Result result = coordinate(world, coordinator, run);
            dismiss(world, coordinator, ExitStatus::done);
            return result;
        } catch (const Stopped&) {
            dismiss(world, coordinator, ExitStatus::stopped);
            throw;
        } catch (...) {
            dismiss(world, coordinator, ExitStatus::failed);
            throw;
        }
    };
    const Machine machine{[&](Request& request) { adjust(world, request); }, compute};
    const int status = run_program("foldspan-mpi", std::array{command_on(machine, true)}, argc, argv);
    tell_all(world, "end");
    return status;
}

cluster::Ending ending_of(int status) {
    using enum cluster::Ending;
    constexpr std::array by_exit_status{done, failed, bad_input, stopped};
    return by_exit_status.at(static_cast<std::size_t>(status));
}

/// Computes blocks of one run until none is left: of the study's data set at `index`, if there is one.
void assist(World& world, std::optional<std::size_t> index, int argc, char** argv) {
    cluster::Worker worker(world);
    Command command = command_on({}, index.has_value());
    command.run = [&](const Request& given) {
        Request request = index ? StudyFile(given).runs.at(*index) : given;
        adjust(world, request);
        const StopOnSignal signals(how_to_resume(request));
        try {
            const request::Evaluation run = read_run(request, signals.token());
            worker.assist(run.data, run.models, run.plan, run.options);
            return ExitStatus::done;
        } catch (const Stopped&) {
            return ExitStatus::stopped;
        }
    };
    const std::string name = fmt::format("foldspan-mpi, rank {}", world.rank());
    worker.leave(ending_of(worker.await_start() ? run_program(name, {&command, 1}, argc, argv) : 0));
}

}  // namespace
}  // namespace foldspan::cli

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    World world(argc, argv);
    const bool is_study = argc > 1 && std::string_view(argv[1]) == "study";
    if (world.rank() == 0) {
        return is_study ? lead_study(world, argc, argv) : lead_run(world, argc, argv);
    }
    // While a rank only waits, it leaves signals to rank 0, which gets them too and then sends the others home.
    ignore_stop_signals();
    if (!is_study) {
        assist(world, std::nullopt, argc, argv);
    }
    while (const std::optional<std::size_t> index = is_study ? next_data_set(world) : std::nullopt) {
        assist(world, index, argc, argv);
    }
    // The job's exit status is then that of rank 0.
    return 0;
}
