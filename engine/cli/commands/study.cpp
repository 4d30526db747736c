#include "cli/commands/study.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "cli/forecast_output.hpp"
#include "cli/signals.hpp"

#include <foldspan/compare.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

namespace foldspan::cli {
namespace {

std::string key_of(const Flag& flag) {
    return flag.name == "DATA" ? "file" : flag.name.substr(flag.name.find_first_not_of('-'));
}

void take(const Flags& flags, const StudySetting& setting) {
    const auto flag = std::ranges::find(flags.all(), setting.key, key_of);
    if (flag == flags.all().end()) {
        std::vector<std::string> keys{"models"};
        std::ranges::transform(flags.all(), std::back_inserter(keys), key_of);
        throw Error(fmt::format("there is no key {}.{} The keys are the flags that 'foldspan run --help' lists.",
                                in_quotes(setting.key), did_you_mean(setting.key, keys)));
    }
    if (flag->value.empty() && !setting.is_boolean) {
        throw Error(in_quotes(setting.key) + " is true or false, without quotes.");
    }
    if (setting.is_boolean && !flag->value.empty() && flag->value != "yes|no") {
        throw Error(in_quotes(setting.key) + R"( takes a value, not true or false. For no column, write "".)");
    }
    if (!flag->repeatable && setting.values.size() != 1) {
        throw Error(in_quotes(setting.key) + " takes one value, not a list.");
    }
    if (!flag->value.empty() || setting.values[0] == "yes") {
        std::ranges::for_each(setting.values, flag->take);
    }
}

void on_line(const StudyFile& file, std::size_t line, const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        throw Error(file.at(line, error.what()));
    }
}

/// What can be found wrong without the data, so that it is said once and before any work.
void check_names(const StudyFile& file, const StudySettings& settings) {
    Registry names;
    for (const std::string key : {"plugin", "model", "metric"}) {
        for (const StudySetting& setting : settings) {
            for (const std::string& value : setting.key == key ? setting.values : std::vector<std::string>()) {
                on_line(file, setting.line, [&] {
                    if (key == "plugin") {
                        names.load_plugin(value);
                    } else if (key == "model") {
                        static_cast<void>(names.parse(value));
                    } else {
                        static_cast<void>(metric(value));
                    }
                });
            }
        }
    }
}

/// The line of the setting that a message is most likely about: one whose value it quotes, or else whose key it names.
std::size_t line_of(const StudyData& data, const std::string& message) {
    const auto holds = [&](const std::string& part) { return message.find(part) != std::string::npos; };
    for (const bool by_value : {true, false}) {
        for (const StudySetting& setting : data.settings) {
            const auto is_quoted = [&](const std::string& value) {
                return setting.key == "file"
                           ? holds("read " + value)
                           : holds(in_quotes(setting.key == "model" ? value.substr(0, value.find('=')) : value));
            };
            if (setting.key != "name" && (by_value ? std::ranges::any_of(setting.values, is_quoted)
                                                   : setting.key != "model" && holds(setting.key))) {
                return setting.line;
            }
        }
    }
    return data.line;
}

/// The name itself, if it is safe for a folder on any file system.
std::string folder_for(const std::string& name) {
    constexpr std::size_t longest = 100;
    std::string folder = name.substr(0, longest);
    std::ranges::replace_if(
        folder, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
    return folder == name ? folder : fmt::format("{}.{:016x}", folder, hash_bytes(name));
}

}  // namespace

CommandHelp StudyCommand::help() const {
    return {"study", "Run several models on several data sets, from one file, and rank them",
            "  foldspan study families.toml --checkpoint saved --json study.json --html study.html\n"
            "  foldspan study families.toml --checkpoint saved --shard 3/40\n"};
}

void StudyCommand::declare(Flags& flags) {
    flags.text("STUDY", "FILE", path_, "TOML: the flags of 'run' as keys, [models], and a [[data]] for each data set");
    output_.declare(flags);
    flags.heading("Batch jobs");
    flags.text("--checkpoint", "DIR", checkpoint_, "Save finished work there; the same command then resumes");
    flags.text("--shard", "I/N", shard_, "Compute only part I, from 0, of N; without it, the parts are then joined");
    flags.toggle("--dry-run", dry_run_, "Print the fits, the memory and a time estimate, and stop");
    MachineFlags machine;
    Flags of_machine;
    machine.declare(of_machine);
    for (const Flag& flag : of_machine.all()) {
        flags.heading(flag.heading);
        flags.custom(
            flag.name, flag.value,
            [this, key = key_of(flag)](const std::string& text) { machine_.emplace_back(key, text); }, flag.help);
    }
}

std::unique_ptr<RunCommand> StudyCommand::new_run(std::size_t /*index*/) const {
    return std::make_unique<RunCommand>();
}

std::vector<std::unique_ptr<RunCommand>> StudyCommand::read_runs() {
    const StudyFile& file = file_.emplace(path_);
    Flags own;
    declare(own);
    for (const StudySetting& setting : file.whole) {
        if (std::ranges::count(given_, "--" + setting.key) == 0) {
            on_line(file, setting.line, [&] { take(own, setting); });
        }
    }
    if (checkpoint_.empty() && std::ranges::count(given_, "--checkpoint") > 0) {
        throw Error("--checkpoint needs the name of a folder, and was given an empty one.");
    }
    std::vector<std::unique_ptr<RunCommand>> runs;
    for (const StudyData& data : file.data_sets) {
        RunCommand& run = *runs.emplace_back(new_run(runs.size()));
        Flags flags;
        run.declare(flags);
        for (const StudySetting& setting : data.settings) {
            on_line(file, setting.line, [&] { take(flags, setting); });
        }
        check_names(file, data.settings);
        for (const auto& [key, value] : machine_) {
            take(flags, {key, {value}});
        }
        if (!checkpoint_.empty()) {
            take(flags, {"checkpoint", {(std::filesystem::path(checkpoint_) / folder_for(data.name)).string()}});
        }
        take(flags, {"shard", {shard_}});
        static_cast<void>(run.shard());
    }
    return runs;
}

std::vector<std::string> StudyCommand::for_each_run(
    const std::function<void(RunCommand&, const StudyData&)>& work) const {
    std::vector<std::string> failures;
    for (std::size_t index = 0; file_ && index < runs_.size(); ++index) {
        const StudyData& data = file_->data_sets[index];
        std::cerr << fmt::format("{} ({} of {})\n", printable(data.name), index + 1, runs_.size());
        try {
            work(*runs_[index], data);
        } catch (const Stopped&) {
            throw;
        } catch (const Error& error) {
            const std::string message = with_flags(error.what());
            failures.push_back(fmt::format("The data set {} failed, and is left out. {}", in_quotes(data.name),
                                           file_->at(line_of(data, message), message)));
            std::cerr << "foldspan: " << printable(failures.back()) << '\n';
        }
    }
    return failures;
}

ExitStatus StudyCommand::forecast_all(const std::stop_token& stop) const {
    Forecast all;
    std::size_t memory_limit = 0;
    const auto failures = for_each_run([&](RunCommand& run, const StudyData& data) {
        const Inputs inputs = run.read_inputs(stop);
        Forecast own = forecast(inputs.data, inputs.models, inputs.plan, inputs.options, run.shard());
        for (ModelForecast& model : own.models) {
            model.name = data.name + ": " + model.name;
            all.models.push_back(model);
        }
        all.threads = own.threads;
        all.memory = std::max(all.memory, own.memory);
        all.least_memory = std::max(all.least_memory, own.least_memory);
        memory_limit = inputs.options.memory;
    });
    print_forecast(all, memory_limit, output_.prints_json());
    return failures.empty() ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus StudyCommand::run_shards(const std::stop_token& stop) const {
    RunFacts all;
    const auto failures = for_each_run([&](RunCommand& run, const StudyData& /*data*/) {
        const RunFacts own = run.run_shard(run.read_inputs(stop));
        all.splits_computed += own.splits_computed;
        all.splits_reused += own.splits_reused;
    });
    std::cerr << fmt::format(
        "shard {} is done: {} computed and {} reused. Once all are done, run the same command without --shard.\n",
        shard_, counted(all.splits_computed, "split"), all.splits_reused);
    return failures.empty() ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus StudyCommand::run_all(const std::stop_token& stop) {
    output_.protect(path_);
    for (const auto& run : runs_) {
        for (const std::string& input : run->input_files()) {
            output_.protect(input);
        }
    }
    output_.check_show(std::nullopt);
    output_.open();
    std::vector<Result> results;
    bool all_fitted = true;
    const std::vector<std::string> failures = for_each_run([&](RunCommand& run, const StudyData& /*data*/) {
        auto [result, status] = run.run_whole(run.read_inputs(stop), false);
        results.push_back(std::move(result));
        all_fitted = all_fitted && status == ExitStatus::done;
    });
    if (results.empty()) {
        throw Error("every data set failed, so there is no result.");
    }
    Result study = compare_results(std::move(results));
    study.warnings.insert(study.warnings.begin(), failures.begin(), failures.end());
    output_.write(std::move(study));
    return failures.empty() && all_fitted ? ExitStatus::done : ExitStatus::failed;
}

ExitStatus StudyCommand::run() {
    runs_ = read_runs();
    const std::string farewell = how_to_resume(checkpoint_);
    const StopOnSignal signals(farewell);
    try {
        if (dry_run_) {
            return forecast_all(signals.token());
        }
        return shard_.empty() ? run_all(signals.token()) : run_shards(signals.token());
    } catch (const Stopped&) {
        std::cerr << farewell + '\n';
        return ExitStatus::stopped;
    }
}

std::unique_ptr<Command> study_command() { return std::make_unique<StudyCommand>(); }

}  // namespace foldspan::cli
