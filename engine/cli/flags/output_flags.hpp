#pragma once

#include "base/output_file.hpp"
#include "cli/flags/flags.hpp"

#include <foldspan/report.hpp>

#include <list>

namespace foldspan::cli {

/// Throws Error if the `path` given to `flag` is one of the command's inputs, by any name or link.
void refuse_to_replace(const std::vector<std::string>& inputs, const std::string& flag, const std::string& path);

/// Throws Error if two flags would write to one file.
void refuse_to_share(const std::string& flag, const std::string& path, const std::string& other_flag,
                     const std::string& other_path);

/// Spells the options that a result's remarks name as flags.
void spell_flags(Result& result);

/// --json, --html and --show.
class OutputFlags {
public:
    void declare(Flags& flags);

    /// Names a file that the command reads, so that no output may replace it. Call it before open().
    void protect(const std::string& input) { inputs_.push_back(input); }

    /// These refuse a wrong --show name: for data with this many classes (0 for regression), or for a result.
    void check_show(std::optional<std::size_t> classes) const { check_report_options(options_, classes); }
    void check_show(const Result& result) const;
    /// Call before the long work, so that a bad path is found early. Nothing is replaced on disk until write().
    void open();
    /// One more output, which the caller fills and write() commits. Two outputs in one place are refused.
    std::ostream& open_also(const std::string& flag, const std::string& path);

    /// After open(): throws Error if `path`, which the caller will write, is one of these outputs.
    void refuse_overlap(const std::string& flag, const std::string& path) const;

    /// Writes the files, the report to standard output unless a file goes there, and the warnings to standard error.
    void write(Result result, bool with_text = true);

    /// After open(): whether a file goes there, so that nothing else may.
    [[nodiscard]] bool takes_standard_output() const;
    [[nodiscard]] bool prints_json() const { return json_path_ == "-"; }
    /// Whether --json or --html was given.
    [[nodiscard]] bool writes_files() const { return !json_path_.empty() || !html_path_.empty(); }
    [[nodiscard]] const ReportOptions& options() const { return options_; }

private:
    struct Target {
        Target(std::string flag_name, const std::string& place)
            : flag(std::move(flag_name)), path(place), file(place) {}

        std::string flag;
        std::string path;
        OutputFile file;
    };

    std::string json_path_;
    std::string html_path_;
    ReportOptions options_;
    std::vector<std::string> inputs_;
    std::list<Target> targets_;
};

}  // namespace foldspan::cli
