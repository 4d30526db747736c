#include "cli/mpi/rank_command.hpp"
#include "cli/signals.hpp"

namespace foldspan::cli {
namespace {

class CoordinateCommand : public RankCommand {
public:
    CoordinateCommand(const World& world, cluster::Coordinator& coordinator)
        : RankCommand(world), coordinator_(&coordinator) {}

    ExitStatus run() override {
        check_flags();
        return RankCommand::run();
    }

private:
    Result compute(const Inputs& inputs) override { return coordinate(*coordinator_, inputs); }

    cluster::Coordinator* coordinator_;
};

class AssistCommand : public RankCommand {
public:
    AssistCommand(const World& world, cluster::Worker& worker) : RankCommand(world), worker_(&worker) {}

    ExitStatus run() override { return assist_in(*this, *worker_); }

private:
    cluster::Worker* worker_;
};

/// Other ranks always end with 0, so that the job's exit status is that of rank 0.
int run_once(World& world, int argc, char** argv) {
    if (world.rank() > 0) {
        assist_once(world, [&](const std::string& name, cluster::Worker& worker) {
            return run_as(name, std::make_unique<AssistCommand>(world, worker), argc, argv);
        });
        return 0;
    }
    cluster::Coordinator coordinator(world);
    const int status = run_as("foldspan-mpi", std::make_unique<CoordinateCommand>(world, coordinator), argc, argv);
    dismiss(world, coordinator, static_cast<ExitStatus>(status));
    return status;
}

}  // namespace
}  // namespace foldspan::cli

int main(int argc, char** argv) {
    using namespace foldspan::cli;
    World world(argc, argv);
    if (world.rank() > 0) {
        // While a rank only waits, it leaves signals to rank 0, which gets them too and then sends the others home.
        ignore_stop_signals();
    }
    return argc > 1 && std::string_view(argv[1]) == "study" ? run_study(world, argc, argv)
                                                            : run_once(world, argc, argv);
}
