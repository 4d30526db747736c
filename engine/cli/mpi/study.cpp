// A study is one run after another. Before each, rank 0 tells the others its number, and after the last a word.

#include "cli/commands/study.hpp"
#include "cli/mpi/rank_command.hpp"

#include <thread>

namespace foldspan::cli {
namespace {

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

class DataSetCommand : public RankCommand {
public:
    DataSetCommand(World& world, std::size_t index) : RankCommand(world), ranks_(&world), index_(index) {}

private:
    [[nodiscard]] Options options() const override {
        check_flags();
        return RankCommand::options();
    }

    Result compute(const Inputs& inputs) override {
        tell_all(*ranks_, std::to_string(index_));
        cluster::Coordinator coordinator(*ranks_);
        try {
            Result result = coordinate(coordinator, inputs);
            dismiss(*ranks_, coordinator, ExitStatus::done);
            return result;
        } catch (const Stopped&) {
            dismiss(*ranks_, coordinator, ExitStatus::stopped);
            throw;
        } catch (...) {
            dismiss(*ranks_, coordinator, ExitStatus::failed);
            throw;
        }
    }

    World* ranks_;
    std::size_t index_;
};

class CoordinateStudy : public StudyCommand {
public:
    explicit CoordinateStudy(World& world) : world_(&world) {}

private:
    [[nodiscard]] std::unique_ptr<RunCommand> new_run(std::size_t index) const override {
        return std::make_unique<DataSetCommand>(*world_, index);
    }

    World* world_;
};

class AssistStudy : public CoordinateStudy {
public:
    AssistStudy(World& world, cluster::Worker& worker, std::size_t index)
        : CoordinateStudy(world), worker_(&worker), index_(index) {}

    ExitStatus run() override { return assist_in(*read_runs().at(index_), *worker_); }

private:
    cluster::Worker* worker_;
    std::size_t index_;
};

}  // namespace

int run_study(World& world, int argc, char** argv) {
    if (world.rank() == 0) {
        const int status = run_as("foldspan-mpi", std::make_unique<CoordinateStudy>(world), argc, argv);
        tell_all(world, "end");
        return status;
    }
    while (const std::optional<std::size_t> index = next_data_set(world)) {
        assist_once(world, [&](const std::string& name, cluster::Worker& worker) {
            return run_as(name, std::make_unique<AssistStudy>(world, worker, *index), argc, argv);
        });
    }
    return 0;
}

}  // namespace foldspan::cli
