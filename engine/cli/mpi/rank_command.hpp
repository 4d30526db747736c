#pragma once

#include "cli/commands/run.hpp"
#include "cli/mpi/world.hpp"

#include <algorithm>
#include <chrono>

namespace foldspan::cli {

/// `run`, with this rank's share of the node.
class RankCommand : public RunCommand {
public:
    explicit RankCommand(const World& world) : world_(&world) {}

    [[nodiscard]] CommandHelp help() const override {
        return {"run", "As 'foldspan run', on all ranks of an MPI job. 'foldspan-mpi study' works likewise",
                "  mpirun --map-by ppr:1:node --bind-to none foldspan-mpi run table.csv --target fat --model forest\n"};
    }

    /// Throws Error for flags that make no sense under MPI.
    void check_flags() const;

protected:
    /// As rank 0. It warns of ranks that are bound to one core.
    Result coordinate(cluster::Coordinator& coordinator, const Inputs& inputs) const;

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

/// Sends the other ranks home, and ends the job if one does not go.
void dismiss(World& world, cluster::Coordinator& coordinator, ExitStatus status);

/// As a rank that assists in one run. `program` computes blocks through the worker, and returns its exit status.
void assist_once(World& world, const std::function<int(const std::string& name, cluster::Worker&)>& program);

/// Computes blocks of the run until none is left.
ExitStatus assist_in(const RunCommand& run, cluster::Worker& worker);

/// `foldspan-mpi study`, on any rank.
int run_study(World& world, int argc, char** argv);

int run_as(const std::string& program, std::unique_ptr<Command> command, int argc, char** argv);

}  // namespace foldspan::cli
