#include "cli/flags/output_flags.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>
#include <foldspan/json.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace foldspan::cli {
namespace {

/// Devices, such as /dev/null, may be shared.
bool is_same_file(const std::string& a, const std::string& b) {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const auto resolved = [&](const std::string& path) {
        return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
    };
    return a != "-" && b != "-" && !fs::is_character_file(a, ignored) && !resolved(a).empty() &&
           (resolved(a) == resolved(b) || fs::equivalent(a, b, ignored));
}

}  // namespace

void refuse_to_replace(const std::vector<std::string>& inputs, const std::string& flag, const std::string& path) {
    if (std::ranges::any_of(inputs, [&](const std::string& input) { return is_same_file(input, path); })) {
        throw Error(fmt::format("{} would replace the input {}. Give it another file.", flag, in_quotes(path)));
    }
}

void refuse_to_share(const std::string& flag, const std::string& path, const std::string& other_flag,
                     const std::string& other_path) {
    if (is_same_file(path, other_path)) {
        throw Error(fmt::format("{} and {} both write to {}. Give each a file of its own.", flag, other_flag,
                                in_quotes(other_path)));
    }
}

void OutputFlags::declare(Flags& flags) {
    flags.heading("Output");
    flags.text("--json", "FILE", json_path_, "Write the whole result as JSON; - for standard output");
    flags.text("--html", "FILE", html_path_, "Write a self-contained report with plots");
    flags.list("--show", "METRIC,...", options_.show, "The metrics to print, or all");
}

void OutputFlags::check_show(const Result& result) const {
    std::vector<std::string> names;
    for (const ModelResult& model : result.models) {
        std::ranges::transform(model.metrics, std::back_inserter(names), &MetricResult::name);
    }
    check_report_options(options_, result.across ? std::nullopt : std::optional(result.data.classes.size()), names);
}

void OutputFlags::open() {
    if (!json_path_.empty()) {
        open_also("--json", json_path_);
    }
    if (!html_path_.empty()) {
        open_also("--html", html_path_);
    }
}

std::ostream& OutputFlags::open_also(const std::string& flag, const std::string& path) {
    refuse_to_replace(inputs_, flag, path);
    refuse_overlap(flag, path);
    Target& added = targets_.emplace_back(flag, path);
    for (const Target& other : targets_) {
        if (&other != &added && other.file.is_standard_output() && added.file.is_standard_output()) {
            throw Error(
                fmt::format("{} and {} both write to standard output. Give each a file of its own.", other.flag, flag));
        }
    }
    return added.file.stream();
}

void OutputFlags::refuse_overlap(const std::string& flag, const std::string& path) const {
    for (const Target& other : targets_) {
        refuse_to_share(other.flag, other.path, flag, path);
    }
}

bool OutputFlags::takes_standard_output() const {
    return std::ranges::any_of(targets_, [](const Target& target) { return target.file.is_standard_output(); });
}

void spell_flags(Result& result) {
    for (auto* remarks : {&result.data.notices, &result.warnings, &result.run.warnings}) {
        std::ranges::transform(*remarks, remarks->begin(), with_flags);
    }
    std::ranges::for_each(result.results, spell_flags);
}

void OutputFlags::write(Result result, bool with_text) {
    spell_flags(result);
    const std::string text_flag;
    if (with_text && !takes_standard_output()) {
        targets_.emplace_back(text_flag, "-");
    }
    // The result may have taken days, so one output that fails does not keep back the others.
    std::exception_ptr failure;
    for (auto& [flag, path, file] : targets_) {
        try {
            if (flag == "--json") {
                write_json(file.stream(), result);
            } else if (flag == "--html") {
                file.stream() << html_report(result, options_);
            } else if (flag == text_flag) {
                file.stream() << text_report(result, options_);
            }
            file.commit();
        } catch (const Error&) {
            failure = failure ? failure : std::current_exception();
        }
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
