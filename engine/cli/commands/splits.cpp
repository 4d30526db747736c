#include "base/output_file.hpp"
#include "cli/command.hpp"
#include "cli/flags/plan_flags.hpp"
#include "cli/flags/statistics_flags.hpp"

#include <foldspan/csv.hpp>

namespace foldspan::cli {
namespace {

class SplitsCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"splits", "Write the splits that 'run' would use, as CSV on standard output",
                "  foldspan splits spectra.csv --target origin --group sample --folds 5 --repeats 20 > splits.csv\n"};
    }

    void declare(Flags& flags) override {
        data_.declare(flags);
        plan_.declare(flags);
        statistics_.declare_seed(flags);
    }

    ExitStatus run() override {
        const DataFile file = data_.read();
        const Plan plan = plan_.plan(file, data_);
        OutputFile out("-");
        write_splits(out.stream(), file.data(), plan, statistics_.statistics().seed);
        out.commit();
        return ExitStatus::done;
    }

private:
    DataFlags data_;
    PlanFlags plan_;
    StatisticsFlags statistics_;
};

}  // namespace

std::unique_ptr<Command> splits_command() { return std::make_unique<SplitsCommand>(); }

}  // namespace foldspan::cli
