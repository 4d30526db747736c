#include "base/file.hpp"
#include "base/parallel.hpp"
#include "cli/command.hpp"
#include "cli/flags/data_flags.hpp"
#include "cli/flags/machine_flags.hpp"
#include "cli/flags/output_flags.hpp"
#include "cli/flags/statistics_flags.hpp"

#include <algorithm>
#include <foldspan/error.hpp>
#include <foldspan/score.hpp>
#include "base/text.hpp"

namespace foldspan::cli {
namespace {

class ScoreCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"score", "Score and compare the predictions of any tool",
                "  foldspan score predictions.csv --json result.json\n"
                "  foldspan score test_set.csv --positive malignant --interval delong --compare delong\n"};
    }

    void declare(Flags& flags) override {
        flags.heading("Predictions");
        flags.texts("PREDICTIONS", "FILE", paths_,
                    "Columns truth and prediction; optionally model, plan, repeat, fold, n_train, row, group, "
                    "score_<class>, prob_<class>, low and high. Several files are scored together");
        flags.text("--truth", "COL", file_.truth, "The column of true values, if it has another name");
        flags.text("--prediction", "COL", file_.prediction, "Likewise for the predictions");
        flags.text("--group", "COL", file_.group, "Likewise for the groups; the rows of a group count as one sample");
        for (const std::string part : {"model", "repeat", "fold", "row"}) {
            flags.custom(
                "--" + part, "COL", [this, part](const std::string& text) { file_.columns[part] = text; },
                "Likewise for the " + part + "s");
        }
        flags.custom(
            "--columns", "NAME=COL", [this](const std::string& text) { rename(text); },
            "Likewise for any other, as in prob_good=p1 or fold=cv");
        flags.list("--ignore", "COL,...", file_.ignore, "Leave out these columns");
        flags.custom(
            "--where", "COL=A,B", [this](const std::string& text) { file_.where.push_back(parse_where(text)); },
            "Keep only the lines with one of these values");
        flags.custom(
            "--task", "TASK", [this](const std::string& text) { file_.task = parse_task(text); },
            "classification or regression; by default, the columns tell");
        flags.text("--positive", "CLASS", file_.positive, "The positive one of two classes");
        flags.text("--name", "DATA_SET", file_.name, "The data's name in results; by default, the file's");
        flags.text("--unit", "TEXT", file_.unit, "The target's unit of measurement");
        statistics_.declare(flags);
        output_.declare(flags);
        machine_.declare(flags);
        format_.declare(flags);
    }

    ExitStatus run() override {
        file_.format = format_.format();
        with_threads(machine_.threads(), [&] {
            const PredictionTable table = read();
            output_.check_show(table.classes.size());
            output_.open();
            output_.write(score(table, {.statistics = statistics_.statistics(), .cpu_level = machine_.cpu_level()}));
        });
        return ExitStatus::done;
    }

private:
    /// Among several files, one without a column of models is named after the file.
    PredictionTable read() {
        std::vector<PredictionTable> tables;
        const std::vector<std::string> names = distinct_names({paths_.begin(), paths_.end()});
        for (const std::string& path : paths_) {
            output_.protect(path);
            if (paths_.size() == 1) {
                return read_predictions(path, file_);
            }
            tables.push_back(read_predictions(path, file_));
            tables.back().source.name = names[tables.size() - 1];
        }
        PredictionTable all = join_predictions(tables);
        all.source.name = file_.name;
        return all;
    }

    void rename(const std::string& text) {
        const std::size_t equals = text.find('=');
        if (equals == std::string::npos) {
            throw Error("--columns takes a usual name and your column, as in prob_good=p1, not " + in_quotes(text) +
                        ".");
        }
        file_.columns[text.substr(0, equals)] = text.substr(equals + 1);
    }

    std::vector<std::string> paths_;
    PredictionFileOptions file_;
    FormatFlags format_;
    StatisticsFlags statistics_;
    OutputFlags output_;
    MachineFlags machine_;
};

}  // namespace

std::unique_ptr<Command> score_command() { return std::make_unique<ScoreCommand>(); }

}  // namespace foldspan::cli
