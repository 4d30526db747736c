#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/process.hpp"

#include <fstream>
#include <utility>

// The commands that fit no model.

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

Result result_for(const std::string& name, Result whole) {
    refuse_if(whole.results.empty(),
              "--data picks a data set of a study, or one of up to 20 targets or windows, and this result has none. "
              "Leave it out.");
    std::vector<std::string> names;
    for (Result& result : whole.results) {
        if (names.emplace_back(whole.problems ? whole.problems->names[names.size()] : result.data.name) == name) {
            return std::move(result);
        }
    }
    throw_unknown(whole.problems ? "problem" : "data set", name, names);
}

std::vector<std::string> tables_wanted(const Request& request, const Result& result) {
    if (!request.has("table") && !request.has("format")) {
        return {};
    }
    const bool is_csv = request.table_format == TableFormat::csv;
    const std::vector<std::string> present = table_names(result);
    std::vector<std::string> names =
        request.tables.empty() || request.tables == std::vector<std::string>{"all"} ? present : request.tables;
    if (is_csv && request.tables.empty() && !names.empty()) {
        names = {result.problems ? "problems" : result.across ? "ranks" : "metrics"};
    }
    refuse_if(is_csv && names.size() + (request.methods ? 1 : 0) > 1,
              "a CSV file holds one table and nothing else. Give --table one of {}.", listed(present));
    // A table that the result lacks goes first, so that it is refused before anything is printed.
    std::ranges::stable_partition(names, [&](const std::string& name) { return !contains(present, name); });
    return names;
}

}  // namespace

ExitStatus write_plan(const Request& request) {
    const request::Data data = request::read_data(request);
    const Plan plan = request::plan_of(request, data);
    OutputFile out("-");
    write_splits(out.stream(), data.rows, plan, request.options.statistics.seed);
    out.commit();
    return ExitStatus::done;
}

ExitStatus score_files(const Request& request) {
    with_threads(request::run_options(request).threads, [&] {
        const PredictionTable table = request::read_predictions(request);
        check_report_options(request.report_options, table.classes.size());
        request::Outputs outputs(request);
        write_result(request, outputs, request::score_predictions(request, table));
    });
    return ExitStatus::done;
}

ExitStatus compare_files(const Request& request) {
    check_report_options(request.report_options, std::nullopt);
    request::Outputs outputs(request);
    if (request.files.size() == 1 && !is_result_file(request.files.front())) {
        const ScoreTable table = read_scores(request.files.front(), request.reading.format, request.reading.ignore);
        write_result(request, outputs, request::compare_scores(request, table));
        return ExitStatus::done;
    }
    std::vector<Result> results;
    for (const Request::Path& path : request.files) {
        if (std::error_code error; std::filesystem::is_regular_file(path, error) && !is_result_file(path)) {
            throw Error(in_quotes(path.string()) +
                        " is not a result file. Give one table of scores, or only result files.");
        }
        results.push_back(read_json(path));
    }
    write_result(request, outputs, request::compare_scores(request, std::move(results)));
    return ExitStatus::done;
}

ExitStatus merge_shards(const Request& request) {
    const StopOnSignal signals;
    request::Outputs outputs(request);
    const Result result =
        merge(request.files, {request::run_options(request).threads, outputs.predictions(), signals.token()});
    check_show(request, result);
    write_result(request, outputs, result);
    return report_failed_models(result);
}

ExitStatus report_again(const Request& request) {
    Result result = read_json(request.file == "-" ? "/dev/stdin" : request.file);
    if (request.has("data")) {
        result = result_for(request.data_set, std::move(result));
    }
    result.data.name = request.has("name") ? request.reading.name : result.data.name;
    result.data.unit = request.has("unit") ? request.reading.unit : result.data.unit;
    check_show(request, result);
    request::Outputs outputs(request);
    const bool prints_own = request.methods || request.has("table") || request.has("format");
    refuse_if(prints_own && outputs.takes_standard_output(),
              "--table, --format and --methods print to standard output, so --json and --html need a file.");
    OutputFile out("-");
    std::string_view separator;
    for (const std::string& name : tables_wanted(request, result)) {
        out.stream() << std::exchange(separator, "\n");
        write_table(out.stream(), result, name, request.table_format, request.report_options);
    }
    if (request.methods) {
        out.stream() << separator << methods_text(result);
    }
    if (request.has("figures")) {
        const std::size_t count = write_figures(request.figures, result, request.report_options).size();
        print_remarks("note", {"wrote " + counted(count, "figure") + " to " + in_quotes(request.figures.string())});
    }
    out.commit();
    write_result(request, outputs, result, !prints_own && !request.has("figures"));
    return ExitStatus::done;
}

}  // namespace foldspan::cli
