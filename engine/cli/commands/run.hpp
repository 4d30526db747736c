#pragma once

#include "cli/commands/run_outputs.hpp"
#include "cli/flags/machine_flags.hpp"
#include "cli/flags/model_flags.hpp"
#include "cli/flags/plan_flags.hpp"
#include "cli/flags/save_flags.hpp"
#include "cli/flags/statistics_flags.hpp"

#include <foldspan/batch.hpp>

namespace foldspan::cli {

/// The arguments of evaluate(), in one piece.
struct Inputs {
    Dataset data;
    std::vector<Model> models;
    Plan plan;
    Options options;
};

/// `foldspan run`. The MPI program derives from it.
class RunCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override;
    void declare(Flags& flags) override;
    ExitStatus run() override;

protected:
    [[nodiscard]] virtual Options options() const;
    /// Reads the data, and turns the flags into what evaluate() takes.
    [[nodiscard]] Inputs read_inputs(std::stop_token stop) const;
    [[nodiscard]] virtual Result compute(const Inputs& inputs);

    [[nodiscard]] const MachineFlags& machine() const { return machine_; }
    [[nodiscard]] const DataFlags& data_flags() const { return data_; }
    [[nodiscard]] bool is_sharded() const { return !shard_.empty(); }
    /// What to tell the user after a signal.
    [[nodiscard]] std::string how_to_resume() const;

private:
    [[nodiscard]] Shard shard() const;
    [[nodiscard]] IntervalOptions intervals() const;
    [[nodiscard]] std::vector<Model> models(Task task) const;
    void check_saving(const Inputs& inputs) const;
    ExitStatus run_whole(Inputs inputs);
    void save_leader(const Inputs& inputs, const Result& result);
    void run_shard(Inputs inputs) const;

    DataFlags data_;
    ModelFlags models_;
    PlanFlags plan_;
    StatisticsFlags statistics_;
    MachineFlags machine_;
    RunOutputs outputs_;
    SaveFlags save_;
    std::size_t permutations_ = 0;
    bool train_scores_ = false;
    bool explain_ = false;
    bool learning_curve_ = false;
    std::optional<double> prediction_level_;
    std::string prediction_method_;
    std::optional<std::string> checkpoint_;
    std::string shard_;
    bool dry_run_ = false;
};

}  // namespace foldspan::cli
