#include "base/output_file.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/flags/output_flags.hpp"

#include <foldspan/error.hpp>
#include <foldspan/json.hpp>

#include <algorithm>
#include <ostream>
#include <utility>

namespace foldspan::cli {
namespace {

TableFormat table_format(const std::string& name) {
    if (name.empty() || name == "markdown" || name == "md") {
        return TableFormat::markdown;
    }
    if (name == "latex" || name == "tex") {
        return TableFormat::latex;
    }
    if (name != "csv") {
        throw_unknown("table format", name, {"markdown", "latex", "csv"});
    }
    return TableFormat::csv;
}

Result result_for(const std::string& data_set, std::vector<Result> results) {
    if (results.empty()) {
        throw Error("--data picks a data set of a study, and this result is no study's. Leave it out.");
    }
    std::vector<std::string> names;
    for (Result& result : results) {
        if (names.emplace_back(result.data.name) == data_set) {
            return std::move(result);
        }
    }
    throw_unknown("data set", data_set, names);
}

class ReportCommand : public Command {
public:
    [[nodiscard]] CommandHelp help() const override {
        return {"report", "Show a saved result again, as text, a page or tables, without refitting",
                "  foldspan report result.json --html report.html\n"
                "  foldspan report result.json --format latex --show accuracy,mcc\n"
                "  foldspan report result.json --table splits --format csv > splits.csv\n"
                "  foldspan report result.json --methods\n"};
    }

    void declare(Flags& flags) override {
        flags.text("RESULT", "", path_, "A file that --json wrote; - for standard input");
        flags.text("--data", "DATA_SET", data_set_, "For a study: show the result of this data set alone");
        flags.heading("Instead of the usual text");
        flags.list("--table", "NAME,...", tables_,
                   "Print tables, such as summary, metrics, comparisons, features or splits; 'all' prints each that "
                   "the result has");
        flags.text("--format", "FORMAT", format_, "Of the tables: markdown (the default), latex or csv");
        flags.toggle("--methods", methods_, "Print a methods and a results paragraph, and their references");
        flags.heading("Labels");
        flags.text("--name", "DATA_SET", name_, "Another name for the data set");
        flags.text("--unit", "TEXT", unit_, "The target's unit of measurement");
        output_.declare(flags);
    }

    ExitStatus run() override {
        const TableFormat format = table_format(format_);
        const bool prints_own = methods_ || !tables_.empty() || !format_.empty();
        const Result result = read();
        output_.protect(path_);
        output_.check_show(result);
        output_.open();
        if (prints_own && output_.takes_standard_output()) {
            throw Error("--table, --format and --methods print to standard output, so --json and --html need a file.");
        }
        if (prints_own) {
            print(result, format);
        }
        output_.write(result, !prints_own);
        return ExitStatus::done;
    }

private:
    [[nodiscard]] Result read() const {
        Result result = read_json(path_ == "-" ? "/dev/stdin" : path_);
        if (!data_set_.empty()) {
            result = result_for(data_set_, std::move(result.results));
        }
        result.data.name = name_.empty() ? result.data.name : name_;
        result.data.unit = unit_.empty() ? result.data.unit : unit_;
        return result;
    }

    [[nodiscard]] std::vector<std::string> tables_wanted(const Result& result, TableFormat format) const {
        if (tables_.empty() && format_.empty()) {
            return {};
        }
        std::vector<std::string> names = tables_;
        if (names.empty() || names == std::vector<std::string>{"all"}) {
            names = table_names(result);
        }
        if (format == TableFormat::csv && tables_.empty() && !names.empty()) {
            names = {result.across ? "ranks" : "metrics"};
        }
        if (format == TableFormat::csv && names.size() + (methods_ ? 1 : 0) > 1) {
            throw Error("a CSV file holds one table and nothing else. Give --table one of " +
                        listed(table_names(result)) + ".");
        }
        return names;
    }

    void print(const Result& result, TableFormat format) const {
        std::vector<std::string> names = tables_wanted(result, format);
        // A table that the result lacks goes first, so that it is refused before anything is printed.
        const std::vector<std::string> present = names.empty() ? names : table_names(result);
        std::ranges::stable_partition(names,
                                      [&](const std::string& name) { return std::ranges::count(present, name) == 0; });
        OutputFile out("-");
        std::string_view separator;
        for (const std::string& name : names) {
            out.stream() << std::exchange(separator, "\n");
            write_table(out.stream(), result, name, format, output_.options());
        }
        if (methods_) {
            out.stream() << separator << methods_text(result);
        }
        out.commit();
    }

    std::string path_;
    std::string data_set_;
    std::vector<std::string> tables_;
    std::string format_;
    bool methods_ = false;
    std::string name_;
    std::string unit_;
    OutputFlags output_;
};

}  // namespace

std::unique_ptr<Command> report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace foldspan::cli
