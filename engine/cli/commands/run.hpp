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

/// What to tell the user after a signal.
std::string how_to_resume(const std::string& checkpoint);

/// `foldspan run`. The MPI program derives from it.
class RunCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override;
    void declare(Flags& flags) override;
    ExitStatus run() override;

    /// Reads the data, and turns the flags into what evaluate() takes.
    [[nodiscard]] Inputs read_inputs(std::stop_token stop) const;
    /// Throws Error if the flags name a bad one.
    [[nodiscard]] Shard shard() const;
    [[nodiscard]] bool is_sharded() const { return !shard_.empty(); }
    [[nodiscard]] std::string farewell() const { return how_to_resume(checkpoint_.value_or("")); }
    [[nodiscard]] std::vector<std::string> input_files() const;

    /// Computes the whole run and writes its files. With `with_text`, it also prints the report.
    std::pair<Result, ExitStatus> run_whole(Inputs inputs, bool with_text);
    /// Computes one shard into the checkpoint.
    [[nodiscard]] RunFacts run_shard(Inputs inputs) const;

protected:
    [[nodiscard]] virtual Options options() const;
    [[nodiscard]] virtual Result compute(const Inputs& inputs);

    [[nodiscard]] const MachineFlags& machine() const { return machine_; }
    [[nodiscard]] const DataFlags& data_flags() const { return data_; }

private:
    [[nodiscard]] IntervalOptions intervals() const;
    [[nodiscard]] std::vector<Model> models(Task task) const;
    void check_saving(const Inputs& inputs) const;

    void save_leader(const Inputs& inputs, const Result& result);
    void report_shard(const RunFacts& facts) const;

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
