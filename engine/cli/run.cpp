#include "base/clocks.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/process.hpp"

#include <iostream>

namespace foldspan::cli {
namespace {

ExitStatus run_as_asked(Request request, const Machine& machine) {
    refuse_if(request.file.extension() == ".toml", "{} seems to be a study file. Run it with 'foldspan study'.",
              in_quotes(request.file.string()));
    machine.adjust(request);
    request::check_paths({&request, 1});
    return until_signal(request, [&](const std::stop_token& stop) {
        const Stopwatch stopwatch;
        const request::Evaluation run = read_run(request, stop);
        if (request.dry_run) {
            print_forecast(request::forecast_of(request, run, stopwatch.seconds()), run.options.memory,
                           request.json == "-");
            return ExitStatus::done;
        }
        if (!request.has("shard")) {
            return run_whole(request, run, machine);
        }
        const RunFacts facts = run_shard(request, run);
        std::cerr << fmt::format(
            "shard {}/{} is done: {} computed and {} reused, in {}. Once all are done, run: foldspan merge {}\n",
            request.shard.index, request.shard.count, counted(facts.splits_computed, "split"), facts.splits_reused,
            readable_seconds(facts.seconds), printable(request.options.checkpoint.string()));
        if (request.has("json") || request.has("html") || request.has("predictions")) {
            std::cerr << "A shard writes no result files: give --json, --html and --predictions to the merge.\n";
        }
        return ExitStatus::done;
    });
}

}  // namespace

request::Evaluation read_run(const Request& request, std::stop_token stop) {
    const Options options = request::run_options(request);
    keep_freed_memory(options.memory, options.threads);
    std::optional<request::Evaluation> run;
    with_threads(options.threads, [&] { run = request::evaluation_of(request, request::read_data(request)); });
    run->options.stop = std::move(stop);
    return std::move(*run);
}

std::string how_to_resume(const Request& request) {
    if (!request.has("checkpoint")) {
        return "foldspan: stopped, and nothing was saved. With --checkpoint DIR, the same command would resume.";
    }
    return fmt::format("foldspan: stopped. Finished work is saved in '{}': run the same command again to resume.",
                       printable(request.options.checkpoint.string()));
}

ExitStatus until_signal(const Request& request, const std::function<ExitStatus(const std::stop_token&)>& work) {
    const StopOnSignal signals(how_to_resume(request));
    try {
        return work(signals.token());
    } catch (const Stopped&) {
        std::cerr << how_to_resume(request) + '\n';
        return ExitStatus::stopped;
    }
}

ExitStatus run_whole(const Request& request, request::Evaluation run, const Machine& machine, std::size_t index,
                     std::vector<Result>* results) {
    check_report_options(request.report_options, run.data.observations().classes.size());
    request::Outputs outputs(request);
    run.options.on_predictions = outputs.predictions();
    Result result;
    with_progress(run.options, [&] { result = machine.compute(run, index); });
    if (results != nullptr) {
        results->push_back(result);
    }
    // The result goes out first, so that a fit that fails does not lose it.
    write_result(request, outputs, result, results == nullptr);
    const ExitStatus status = report_failed_models(result);
    if (request.has("save") || request.has("coefficients")) {
        FitOptions options = request::fit_options(request, {run.data});
        options.stop = run.options.stop;
        write_model(request, outputs, fit_leader(run.data, run.models, result, options));
    }
    return status;
}

RunFacts run_shard(const Request& request, request::Evaluation run) {
    RunFacts facts;
    with_progress(run.options,
                  [&] { facts = evaluate_shard(run.data, run.models, run.plan, run.options, request.shard); });
    print_remarks("warning", facts.warnings);
    return facts;
}

Command run_command(const Machine& machine) {
    return {request::run, "run", "Evaluate and compare models by cross-validation or the bootstrap",
            "  foldspan run spectra.csv --target origin --group sample --model 'plsda(components=8)' --model forest\n"
            "  foldspan run table.csv --target fat --model ridge --bootstrap 1000 --checkpoint saved --json fat.json\n",
            [machine](const Request& request) { return run_as_asked(request, machine); }};
}

}  // namespace foldspan::cli
