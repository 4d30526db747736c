#include "cli/output_flags.hpp"

#include "data/text.hpp"
#include "io/output_file.hpp"
#include "report/shown.hpp"

#include <foldspan/error.hpp>
#include <foldspan/json.hpp>

#include <iostream>

namespace foldspan::cli {
namespace {

bool is_on_standard_output(const std::unique_ptr<OutputFile>& file) { return file && file->is_standard_output(); }

bool is_same_place(const std::string& a, const std::string& b) {
    std::error_code ignored;
    const auto resolved = [&](const std::string& path) {
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored);
    };
    return a != "/dev/null" && resolved(a) == resolved(b);
}

}  // namespace

OutputFlags::OutputFlags() = default;
OutputFlags::~OutputFlags() = default;

void OutputFlags::declare(Flags& flags) {
    flags.heading("Output");
    flags.text("--json", "FILE", json_path_, "Write the whole result as JSON; - for standard output");
    flags.text("--html", "FILE", html_path_, "Write a self-contained report with plots");
    flags.list("--show", "METRIC,...", options_.show, "The metrics to print, or all");
}

void OutputFlags::open(const std::vector<std::string>& custom_metrics, std::optional<std::size_t> classes) {
    report::check_shown(options_.show, custom_metrics, classes);
    if (!json_path_.empty()) {
        json_ = std::make_unique<OutputFile>(json_path_);
    }
    if (!html_path_.empty()) {
        html_ = std::make_unique<OutputFile>(html_path_);
    }
    if (json_ && html_ &&
        (is_same_place(json_path_, html_path_) || (json_->is_standard_output() && html_->is_standard_output()))) {
        throw Error("--json and --html both name " + in_quotes(json_path_) + ". Give each a file of its own.");
    }
}

void OutputFlags::write(const Result& result) {
    // The result may have taken days, so one output that fails does not keep back the others.
    std::exception_ptr failure;
    const auto attempt = [&](OutputFile* file, const auto& fill) {
        try {
            if (file != nullptr) {
                fill(file->stream());
                file->commit();
            }
        } catch (const Error&) {
            failure = failure ? failure : std::current_exception();
        }
    };
    attempt(json_.get(), [&](std::ostream& out) { write_json(out, result); });
    attempt(html_.get(), [&](std::ostream& out) { out << html_report(result, options_); });
    if (!is_on_standard_output(json_) && !is_on_standard_output(html_)) {
        OutputFile terminal("-");
        attempt(&terminal, [&](std::ostream& out) { out << text_report(result, options_); });
    }
    for (const auto* warnings : {&result.warnings, &result.run.warnings}) {
        for (const std::string& warning : *warnings) {
            std::cerr << "warning: " << printable(warning) << '\n';
        }
    }
    if (failure) {
        std::rethrow_exception(failure);
    }
}

}  // namespace foldspan::cli
