#include "cli/mpi/rank_command.hpp"

#include "cli/signals.hpp"

#include <fmt/core.h>

#include <iostream>

namespace foldspan::cli {
namespace {

cluster::Ending ending_of(int status) {
    switch (static_cast<ExitStatus>(status)) {
        case ExitStatus::done:
            return cluster::Ending::done;
        case ExitStatus::stopped:
            return cluster::Ending::stopped;
        case ExitStatus::bad_input:
            return cluster::Ending::bad_input;
        default:
            return cluster::Ending::failed;
    }
}

}  // namespace

void RankCommand::check_flags() const {
    if (is_sharded()) {
        throw Error("MPI shares out the work by itself: leave out --shard, or use 'foldspan run' for shards.");
    }
    if (data_flags().path() == "-" && world().ranks() > 1) {
        throw Error("every rank reads the data itself, so DATA must be a file that all can see, not standard input.");
    }
}

Result RankCommand::coordinate(cluster::Coordinator& coordinator, const Inputs& inputs) const {
    std::vector<std::string> warnings;
    if (world().ranks_on_one_core() > 0) {
        warnings.push_back(fmt::format(
            "binding leaves {} of {} ranks one core each. Unless you meant one rank a core, start mpirun with "
            "'--map-by ppr:1:node --bind-to none', or srun with --cpus-per-task.",
            world().ranks_on_one_core(), world().ranks()));
        // Said now as well as with the result, while the job is still worth restarting.
        std::cerr << "warning: " + warnings.back() + '\n';
    }
    Result result = coordinator.evaluate(inputs.data, inputs.models, inputs.plan, inputs.options);
    result.run.warnings.insert(result.run.warnings.end(), warnings.begin(), warnings.end());
    return result;
}

void dismiss(World& world, cluster::Coordinator& coordinator, ExitStatus status) {
    using namespace std::chrono_literals;
    // After a success, a rank that is deep in shared work which it no longer needs gets time to come out.
    if (!coordinator.dismiss(status == ExitStatus::done ? 10min : 3s)) {
        world.abort(static_cast<int>(status));
    }
}

void assist_once(World& world, const std::function<int(const std::string& name, cluster::Worker&)>& program) {
    cluster::Worker worker(world);
    worker.leave(
        ending_of(worker.await_start() ? program(fmt::format("foldspan-mpi, rank {}", world.rank()), worker) : 0));
}

ExitStatus assist_in(const RunCommand& run, cluster::Worker& worker) {
    const StopOnSignal signals(run.farewell());
    try {
        const Inputs inputs = run.read_inputs(signals.token());
        worker.assist(inputs.data, inputs.models, inputs.plan, inputs.options);
        return ExitStatus::done;
    } catch (const Stopped&) {
        return ExitStatus::stopped;
    }
}

int run_as(const std::string& program, std::unique_ptr<Command> command, int argc, char** argv) {
    std::vector<std::unique_ptr<Command>> commands;
    commands.push_back(std::move(command));
    return run_program(program, commands, argc, argv);
}

}  // namespace foldspan::cli
