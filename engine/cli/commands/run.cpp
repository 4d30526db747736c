#include "cli/commands/run.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "cli/forecast_output.hpp"
#include "cli/heap.hpp"
#include "cli/progress.hpp"
#include "cli/signals.hpp"

#include <foldspan/predict.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace foldspan::cli {

CommandHelp RunCommand::help() const {
    return {
        "run", "Evaluate and compare models by cross-validation or the bootstrap",
        "  foldspan run spectra.csv --target origin --group sample --model 'plsda(components=8)' --model forest\n"
        "  foldspan run table.csv --target fat --model ridge --bootstrap 1000 --checkpoint saved --json fat.json\n"};
}

void RunCommand::declare(Flags& flags) {
    data_.declare(flags);
    models_.declare(flags);
    plan_.declare(flags);
    statistics_.declare(flags);
    flags.count("--permutations", "N", permutations_, "Test each model against chance, on N shuffles of the target");
    flags.toggle("--train-scores", train_scores_, "Also score each fit on its own training rows");
    flags.toggle("--explain", explain_, "Show which features matter, and which samples are odd");
    flags.toggle("--learning-curve", learning_curve_,
                 "Also score smaller training sets, to see if more samples would help");
    flags.number("--prediction-interval", "LEVEL", prediction_level_,
                 "Give each prediction an interval or a set of classes at this level, such as 0.9, and score their "
                 "coverage and size");
    flags.text("--method", "NAME", prediction_method_,
               "For those intervals: cv+ (default), jackknife+, split, quantile or cqr");
    outputs_.declare(flags);
    save_.declare(flags, "the best-scoring model, refitted on all rows,");
    flags.heading("Batch jobs");
    flags.custom(
        "--checkpoint", "DIR", [this](const std::string& folder) { checkpoint_ = folder; },
        "Save finished work there; the same command then resumes");
    flags.text("--shard", "I/N", shard_, "Compute only part I, from 0, of N, for 'foldspan merge'");
    flags.toggle("--dry-run", dry_run_, "Print the fits, the memory and a time estimate, and stop");
    machine_.declare(flags);
}

Shard RunCommand::shard() const {
    if (!is_sharded()) {
        return {};
    }
    const std::string_view text = shard_;
    const std::size_t slash = text.find('/');
    const auto index = to_count(text.substr(0, slash));
    const auto count = slash == std::string_view::npos ? std::nullopt : to_count(text.substr(slash + 1));
    if (!index || !count || *index >= *count) {
        throw Error(
            fmt::format("--shard takes I/N with I from 0 to N - 1, such as 0/8 to 7/8, not {}.", in_quotes(text)));
    }
    if (!checkpoint_) {
        throw Error("--shard needs --checkpoint DIR, where it leaves its results for 'foldspan merge'.");
    }
    if (save_.given()) {
        throw Error(
            "--save cannot go with --shard, since one shard cannot tell which model is best. Once all shards are done, "
            "run the same command without --shard: it reuses "
            "their work, and saves the model.");
    }
    return {*index, *count};
}

IntervalOptions RunCommand::intervals() const {
    IntervalOptions intervals{.level = prediction_level_.value_or(statistics_.statistics().level)};
    if (!prediction_method_.empty()) {
        intervals.method = interval_method(prediction_method_);
    }
    return intervals;
}

std::vector<Model> RunCommand::models(Task task) const {
    std::vector<Model> models = models_.models(task);
    if (!prediction_level_) {
        if (!prediction_method_.empty() && !save_.given()) {
            throw Error(
                "--method chooses how prediction intervals are made, so it needs --prediction-interval LEVEL or "
                "--save. "
                "For the intervals of scores, use --interval.");
        }
        return models;
    }

    for (Model& model : models) {
        model = with_prediction_intervals(model, intervals());
    }
    return models;
}

Options RunCommand::options() const {
    if (checkpoint_ == "") {
        throw Error("--checkpoint needs the name of a folder, and was given an empty one.");
    }
    Options options{.statistics = statistics_.statistics(),
                    .permutations = permutations_,
                    .train_scores = train_scores_,
                    .threads = machine_.threads(),
                    .memory = machine_.memory(),
                    .cpu_level = machine_.cpu_level(),
                    .checkpoint = checkpoint_.value_or(""),
                    .explain = explain_,
                    .learning_curve = learning_curve_};
    if (outputs_.wants_predictions()) {
        // Its presence alone makes a shard store every prediction.
        options.on_predictions = [](const SplitPredictions& /*split*/) {};
    }
    return options;
}

Inputs RunCommand::read_inputs(std::stop_token stop) const {
    Options chosen = options();
    chosen.stop = std::move(stop);
    keep_freed_memory(chosen.memory, chosen.threads);
    std::optional<Inputs> inputs;
    with_threads(chosen.threads, [&] {
        const DataFile file = data_.read();
        inputs = {file.data(), models(file.data().task()), plan_.plan(file, data_, chosen.statistics.interval), chosen};
    });
    check_saving(*inputs);
    return std::move(*inputs);
}

Result RunCommand::compute(const Inputs& inputs) {
    return evaluate(inputs.data, inputs.models, inputs.plan, inputs.options);
}

std::string how_to_resume(const std::string& checkpoint) {
    if (checkpoint.empty()) {
        return "foldspan: stopped, and nothing was saved. With --checkpoint DIR, the same command would resume.";
    }
    return fmt::format("foldspan: stopped. Finished work is saved in '{}': run the same command again to resume.",
                       printable(checkpoint));
}

ExitStatus RunCommand::run() {
    if (data_.path().ends_with(".toml")) {
        throw Error(in_quotes(data_.path()) + " seems to be a study file. Run it with 'foldspan study'.");
    }
    const Shard part = shard();
    const StopOnSignal signals(farewell());
    try {
        Inputs inputs = read_inputs(signals.token());
        if (dry_run_) {
            print_forecast(forecast(inputs.data, inputs.models, inputs.plan, inputs.options, part),
                           inputs.options.memory, outputs_.flags().prints_json());
        } else if (is_sharded()) {
            report_shard(run_shard(std::move(inputs)));
        } else {
            return run_whole(std::move(inputs), true).second;
        }
        return ExitStatus::done;
    } catch (const Stopped&) {
        std::cerr << farewell() + '\n';
        return ExitStatus::stopped;
    }
}

void RunCommand::check_saving(const Inputs& inputs) const {
    save_.check(inputs.models);
    if (!save_.given() || prediction_level_) {
        return;
    }
    // Any model may lead, so each has to suit the method.
    for (const Model& model : inputs.models) {
        static_cast<void>(with_prediction_intervals(model, intervals()));
    }
}

std::vector<std::string> RunCommand::input_files() const {
    return {data_.path(), data_.options().labels.string(), data_.test_labels(), plan_.file()};
}

std::pair<Result, ExitStatus> RunCommand::run_whole(Inputs inputs, bool with_text) {
    const std::vector<std::string> files = input_files();
    for (const std::string& input : files) {
        outputs_.flags().protect(input);
    }
    outputs_.flags().check_show(inputs.data.observations().classes.size());
    inputs.options.on_predictions = outputs_.open();
    save_.open(files, &outputs_.flags());
    std::optional<ProgressDisplay> display(std::in_place);
    inputs.options.on_progress = [&](const Progress& progress) { display->show(progress); };
    Result result = compute(inputs);
    display.reset();
    // The result goes out first, so that a fit that fails does not lose it.
    const ExitStatus status = outputs_.write(result, with_text);
    if (save_.given()) {
        save_leader(inputs, result);
    }
    return {std::move(result), status};
}

void RunCommand::save_leader(const Inputs& inputs, const Result& result) {
    const Options& options = inputs.options;
    save_.write(fit_leader(inputs.data, inputs.models, result,
                           {.intervals = intervals(),
                            .seed = options.statistics.seed,
                            .threads = options.threads,
                            .memory = options.memory,
                            .cpu_level = options.cpu_level,
                            .stop = options.stop}));
}

RunFacts RunCommand::run_shard(Inputs inputs) const {
    std::optional<ProgressDisplay> display(std::in_place);
    inputs.options.on_progress = [&](const Progress& progress) { display->show(progress); };
    RunFacts facts = evaluate_shard(inputs.data, inputs.models, inputs.plan, inputs.options, shard());
    display.reset();
    for (const std::string& warning : facts.warnings) {
        std::cerr << fmt::format("warning: {}\n", printable(with_flags(warning)));
    }
    return facts;
}

void RunCommand::report_shard(const RunFacts& facts) const {
    std::cerr << fmt::format(
        "shard {} is done: {} computed and {} reused, in {}. Once all are done, run: foldspan merge {}\n", shard_,
        counted(facts.splits_computed, "split"), facts.splits_reused, readable_seconds(facts.seconds),
        printable(*checkpoint_));
    if (outputs_.writes_files()) {
        std::cerr << "A shard writes no result files: give --json, --html and --predictions to the merge.\n";
    }
}

std::unique_ptr<Command> run_command() { return std::make_unique<RunCommand>(); }

}  // namespace foldspan::cli
