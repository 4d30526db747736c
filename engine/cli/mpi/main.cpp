#include "cli/commands/run.hpp"
#include "cli/mpi/world.hpp"
#include "cli/signals.hpp"

#include <fmt/core.h>

#include <iostream>

namespace foldspan::cli {
namespace {

/// `run`, with this rank's share of the node.
class RankCommand : public RunCommand {
public:
    explicit RankCommand(const World& world) : world_(&world) {}

    [[nodiscard]] CommandHelp help() const override {
        return {"run", "As 'foldspan run', on all ranks of an MPI job",
                "  mpirun --map-by ppr:1:node --bind-to none foldspan-mpi run table.csv --target fat --model forest\n"};
    }

protected:
    [[nodiscard]] const World& world() const { return *world_; }

    [[nodiscard]] Options options() const override {
        Options options = RunCommand::options();
        if (!machine().threads_given()) {
            options.threads = std::min(options.threads, world_->own_cores());
        }
        if (!machine().memory_given()) {
            options.memory /= world_->ranks_on_node();
        }
        return options;
    }

private:
    const World* world_;
};

class CoordinateCommand : public RankCommand {
public:
    CoordinateCommand(const World& world, cluster::Coordinator& coordinator)
        : RankCommand(world), coordinator_(&coordinator) {}

    ExitStatus run() override {
        if (is_sharded()) {
            throw Error("MPI shares out the work by itself: leave out --shard, or use 'foldspan run' for shards.");
        }
        if (data_flags().path() == "-" && world().ranks() > 1) {
            throw Error(
                "every rank reads the data itself, so DATA must be a file that all can see, not standard input.");
        }
        return RankCommand::run();
    }

private:
    Result compute(const Inputs& inputs) override {
        std::vector<std::string> warnings;
        if (world().ranks_on_one_core() > 0) {
            warnings.push_back(fmt::format(
                "binding leaves {} of {} ranks one core each. Unless you meant one rank a core, start mpirun with "
                "'--map-by ppr:1:node --bind-to none', or srun with --cpus-per-task.",
                world().ranks_on_one_core(), world().ranks()));
            // Said now as well as with the result, while the job is still worth restarting.
            std::cerr << "warning: " + warnings.back() + '\n';
        }
        Result result = coordinator_->evaluate(inputs.data, inputs.models, inputs.plan, inputs.options);
        result.run.warnings.insert(result.run.warnings.end(), warnings.begin(), warnings.end());
        return result;
    }

    cluster::Coordinator* coordinator_;
};

class AssistCommand : public RankCommand {
public:
    AssistCommand(const World& world, cluster::Worker& worker) : RankCommand(world), worker_(&worker) {}

    ExitStatus run() override {
        const StopOnSignal signals(how_to_resume());
        try {
            const Inputs inputs = read_inputs(signals.token());
            worker_->assist(inputs.data, inputs.models, inputs.plan, inputs.options);
            return ExitStatus::done;
        } catch (const Stopped&) {
            return ExitStatus::stopped;
        }
    }

private:
    cluster::Worker* worker_;
};

int run_as(const std::string& program, std::unique_ptr<Command> command, int argc, char** argv) {
    std::vector<std::unique_ptr<Command>> commands;
    commands.push_back(std::move(command));
    return run_program(program, commands, argc, argv);
}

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

int coordinate(World& world, int argc, char** argv) {
    using namespace std::chrono_literals;
    cluster::Coordinator coordinator(world);
    const int status = run_as("foldspan-mpi", std::make_unique<CoordinateCommand>(world, coordinator), argc, argv);
    // After a success, a rank that is deep in shared work which it no longer needs gets time to come out.
    if (!coordinator.dismiss(status == 0 ? 10min : 3s)) {
        world.abort(status);
    }
    return status;
}

/// Always 0, so that the job's exit status is that of rank 0.
int assist(World& world, int argc, char** argv) {
    // While this rank only waits, it leaves signals to rank 0, which gets them too and then sends the others home.
    ignore_stop_signals();
    cluster::Worker worker(world);
    int status = 0;
    if (worker.await_start()) {
        status = run_as(fmt::format("foldspan-mpi, rank {}", world.rank()),
                        std::make_unique<AssistCommand>(world, worker), argc, argv);
    }
    worker.leave(ending_of(status));
    return 0;
}

}  // namespace
}  // namespace foldspan::cli

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    World world(argc, argv);
    return world.rank() == 0 ? coordinate(world, argc, argv) : assist(world, argc, argv);
}
