#pragma once

#include "cli/flags.hpp"

#include <foldspan/report.hpp>

#include <memory>

namespace foldspan {
class OutputFile;
}

namespace foldspan::cli {

/// --json, --html and --show.
class OutputFlags {
public:
    OutputFlags();
    ~OutputFlags();
    OutputFlags(const OutputFlags&) = delete;
    OutputFlags& operator=(const OutputFlags&) = delete;

    void declare(Flags& flags);

    /// Call before the long work: refuses a wrong --show name and opens the files. `custom_metrics` are the names of
    /// plug-ins' metrics; with `classes` (0 for regression), a metric of another task is refused too. Nothing is
    /// replaced on disk until write().
    void open(const std::vector<std::string>& custom_metrics = {}, std::optional<std::size_t> classes = {});

    /// Writes the files, the report to standard output unless a file goes there, and the warnings to standard error.
    void write(const Result& result);

    /// Whether --json or --html is "-", so that nothing else may go to standard output.
    [[nodiscard]] bool takes_standard_output() const { return json_path_ == "-" || html_path_ == "-"; }
    /// Whether --json or --html was given.
    [[nodiscard]] bool writes_files() const { return !json_path_.empty() || !html_path_.empty(); }
    [[nodiscard]] const ReportOptions& options() const { return options_; }

private:
    std::string json_path_;
    std::string html_path_;
    ReportOptions options_;
    std::unique_ptr<OutputFile> json_;
    std::unique_ptr<OutputFile> html_;
};

}  // namespace foldspan::cli
