#include "base/output_file.hpp"
#include "cli/command.hpp"
#include "cli/flags/plan_flags.hpp"
#include "cli/flags/statistics_flags.hpp"
#include "io/predictions/csv_writer.hpp"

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
        std::vector<Index> row_numbers = file.data().observations().row_numbers;
        if (const auto* test = std::get_if<TestSet>(&plan)) {
            const auto& test_rows = test->data.observations().row_numbers;
            row_numbers.insert(row_numbers.end(), test_rows.begin(), test_rows.end());
        }

        OutputFile out("-");
        io::CsvWriter csv(out.stream());
        const auto write = [&](std::size_t repeat, std::size_t fold, const Split& split) {
            // Not sooner, so that a refused plan prints nothing.
            if (repeat == 0 && fold == 0) {
                csv.row({"repeat", "fold", "row", "role"});
            }
            for (std::size_t i = 0; i < split.train.size(); ++i) {
                for (Index copy = 0; copy < split.counts[i]; ++copy) {
                    csv.count(repeat).count(fold).count(row_numbers[split.train[i]]).text("train").end_row();
                }
            }
            for (const Index row : split.test) {
                csv.count(repeat).count(fold).count(row_numbers[row]).text("test").end_row();
            }
        };
        for_each_split(file.data(), plan, statistics_.statistics().seed, write);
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
