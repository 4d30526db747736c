#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/flags/data_flags.hpp"
#include "cli/flags/output_flags.hpp"

#include <foldspan/compare.hpp>
#include <foldspan/error.hpp>
#include <foldspan/json.hpp>

#include <algorithm>
#include <fstream>

namespace foldspan::cli {
namespace {

/// By its name, or by its first character where looking does not use that up.
bool is_result_file(const std::filesystem::path& path) {
    char first = 0;
    if (std::error_code error; std::filesystem::is_regular_file(path, error)) {
        std::ifstream(path) >> first;
    }
    return first == '{' || lower_case(path.extension().string()) == ".json";
}

class CompareCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"compare", "Compare models across several data sets",
                "  foldspan compare scores.csv --lower-is-better\n"
                "  foldspan compare wine.json oil.json meat.json --metric mcc\n"};
    }

    void declare(Flags& flags) override {
        flags.heading("Scores");
        flags.texts("SCORES", "FILE", paths_,
                    "A table with a line for each data set and a column for each model, or several result files");
        flags.text("--metric", "NAME", metric_, "What to take from result files, or what a table holds");
        flags.toggle("--lower-is-better", lower_is_better_, "A table holds errors or losses");
        flags.list("--ignore", "COL,...", ignore_, "Leave out these models");
        flags.text("--control", "MODEL", control_, "Compare each model with this one, and not all pairs");
        flags.number("--level", "L", level_, "For the critical difference and the verdict (0.95)");
        output_.declare(flags);
        format_.declare(flags);
    }

    ExitStatus run() override {
        for (const std::string& path : paths_) {
            output_.protect(path);
        }
        output_.check_show(std::nullopt);
        output_.open();
        ScoreTable table = paths_.size() == 1 && !is_result_file(paths_.front()) ? from_table() : from_results();
        if (lower_is_better_) {
            table.better = Better::lower;
        }
        table.control = control_;
        output_.write(compare(table, level_));
        return ExitStatus::done;
    }

private:
    void refuse_reversal(const ScoreTable& table) const {
        if (lower_is_better_ && table.better != Better::lower) {
            throw Error("--lower-is-better contradicts the metric " + in_quotes(table.metric) +
                        ", whose direction is known. Leave the flag out.");
        }
    }

    [[nodiscard]] ScoreTable from_table() const {
        ScoreTable table = read_scores(paths_.front(), format_.format(), ignore_);
        if (!metric_.empty()) {
            table.metric = metric_;
            table.better = metric(metric_).better;
            refuse_reversal(table);
        }
        return table;
    }

    [[nodiscard]] ScoreTable from_results() const {
        std::vector<Result> results;
        std::vector<std::string> names;
        for (const std::string& path : paths_) {
            if (std::error_code error; std::filesystem::is_regular_file(path, error) && !is_result_file(path)) {
                throw Error(in_quotes(path) + " is not a result file. Give one table of scores, or only result files.");
            }
            std::erase_if(results.emplace_back(read_json(path)).models, [&](const ModelResult& model) {
                names.push_back(model.name);
                return std::ranges::count(ignore_, model.name) > 0;
            });
        }
        std::ranges::sort(names);
        names.erase(std::unique(names.begin(), names.end()), names.end());
        for (const std::string& name : ignore_) {
            if (!std::ranges::binary_search(names, name)) {
                throw_unknown("model", name, names);
            }
        }
        ScoreTable table = scores_of(results, metric_);
        refuse_reversal(table);
        return table;
    }

    std::vector<std::string> paths_;
    std::string metric_;
    std::string control_;
    bool lower_is_better_ = false;
    std::vector<std::string> ignore_;
    double level_ = Statistics{}.level;
    FormatFlags format_;
    OutputFlags output_;
};

}  // namespace

std::unique_ptr<Command> compare_command() { return std::make_unique<CompareCommand>(); }

}  // namespace foldspan::cli
