#include "base/text.hpp"
#include "cli/output.hpp"
#include "cli/study_file.hpp"
#include "request/options.hpp"

#include <iostream>

namespace foldspan::cli {
namespace {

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

/// One `run` for each data set of a file.
class Study {
public:
    Study(const StudyFile& file, const Machine& machine, std::stop_token stop)
        : file_(file), machine_(machine), stop_(std::move(stop)) {}

    ExitStatus forecast_all() {
        Forecast all;
        std::size_t memory_limit = 0;
        for_each_run([&](const Request& request, const request::Evaluation& run, std::size_t index) {
            const Forecast own = request::forecast_of(request, run);
            const std::string prefix = file_.data_sets[index].name + ": ";
            for (const ModelForecast& model : own.models) {
                all.models.emplace_back(model).name.insert(0, prefix);
            }
            append(all.notices, mapped(own.notices, [&](const std::string& text) { return prefix + text; }));
            append(all.warnings, mapped(own.warnings, [&](const std::string& text) { return prefix + text; }));
            all.threads = own.threads;
            all.memory = std::max(all.memory, own.memory);
            all.least_memory = std::max(all.least_memory, own.least_memory);
            memory_limit = run.options.memory;
        });
        print_forecast(all, memory_limit, file_.whole.json == "-");
        return status();
    }

    ExitStatus run_shards() {
        check_all();
        RunFacts all;
        for_each_run([&](const Request& request, const request::Evaluation& run, std::size_t /*index*/) {
            const RunFacts own = run_shard(request, run);
            all.splits_computed += own.splits_computed;
            all.splits_reused += own.splits_reused;
        });
        std::cerr << fmt::format(
            "shard {}/{} is done: {} computed and {} reused. Once all are done, run the same command without "
            "--shard.\n",
            file_.whole.shard.index, file_.whole.shard.count, counted(all.splits_computed, "split"), all.splits_reused);
        return status();
    }

    ExitStatus run_all() {
        check_report_options(file_.whole.report_options, std::nullopt);
        std::vector<Request> requests = file_.runs;
        requests.push_back(file_.whole);
        request::check_paths(requests);
        request::Outputs outputs(file_.whole);
        check_all();
        bool all_done = true;
        for_each_run([&](const Request& request, const request::Evaluation& run, std::size_t index) {
            all_done = run_whole(request, run, machine_, index, &results_) == ExitStatus::done && all_done;
        });
        refuse_if(results_.empty(), "every data set failed, so there is no result.");
        Result study = compare_results(std::move(results_));
        study.warnings.insert(study.warnings.begin(), failures_.begin(), failures_.end());
        write_result(file_.whole, outputs, std::move(study));
        return all_done ? status() : ExitStatus::failed;
    }

private:
    [[nodiscard]] ExitStatus status() const { return failures_.empty() ? ExitStatus::done : ExitStatus::failed; }

    [[nodiscard]] std::string placed(std::size_t index, const Error& error) const {
        const std::string message = request::with_flags(error.what());
        return file_.at(line_of(file_.data_sets[index], message)) + ": " + message;
    }

    /// Reads all data sets but the first, so that a check that stops one does so before any work.
    void check_all() const {
        for (std::size_t index = 1; index < file_.runs.size(); ++index) {
            try {
                // A pipe can be read only once.
                if (std::error_code absent;
                    file_.runs[index].file != "-" && !std::filesystem::is_other(file_.runs[index].file, absent)) {
                    request::check(read_run(file_.runs[index], stop_));
                }
            } catch (const request::Refusal& refusal) {
                throw Error(placed(index, refusal));
            } catch (const Error&) {
                continue;  // It fails in its turn, and the others go on.
            }
        }
    }

    /// Calls `work` for each data set, and reports those that fail. What the user must settle, and a failure of the
    /// machine, end the study, unless the data set is scored by then.
    void for_each_run(const std::function<void(const Request&, const request::Evaluation&, std::size_t index)>& work) {
        for (std::size_t index = 0; index < file_.runs.size(); ++index) {
            std::cerr << fmt::format("{} ({} of {})\n", printable(file_.data_sets[index].name), index + 1,
                                     file_.runs.size());
            const std::size_t scored_before = results_.size();
            try {
                Request request = file_.runs[index];
                machine_.adjust(request);
                work(request, read_run(request, stop_), index);
            } catch (const Error& error) {
                const bool is_scored = results_.size() > scored_before;
                if (dynamic_cast<const Stopped*>(&error) != nullptr ||
                    (!is_scored && dynamic_cast<const SystemError*>(&error) != nullptr)) {
                    throw;
                }
                if (!is_scored && dynamic_cast<const request::Refusal*>(&error) != nullptr) {
                    throw Error(placed(index, error));
                }
                failures_.push_back(fmt::format(
                    "The data set {} {}. {}", in_quotes(file_.data_sets[index].name),
                    is_scored ? "is scored, but an output of its own is missing" : "failed, and is left out",
                    placed(index, error)));
                std::cerr << "foldspan: " << printable(failures_.back()) << '\n';
            }
        }
    }

    const StudyFile& file_;
    const Machine& machine_;
    std::stop_token stop_;
    std::vector<Result> results_;
    std::vector<std::string> failures_;
};

}  // namespace

Command study_command(const Machine& machine) {
    const auto run_study = [machine](const Request& request) {
        const StudyFile file(request);
        for (const Request& run : file.runs) {
            refuse_if(run.has("targets") || run.has("scan") || run.has("scan-file"),
                      "a study ranks models over independent data sets, which the targets or windows of one table are "
                      "not. Give --targets or --scan to 'foldspan run'.");
        }
        return until_signal(file.whole, [&](const std::stop_token& stop) {
            Study study(file, machine, stop);
            return file.whole.dry_run        ? study.forecast_all()
                   : file.whole.has("shard") ? study.run_shards()
                                             : study.run_all();
        });
    };
    return {request::study, "study", "Run several models on several data sets, from one file, and rank them",
            "  foldspan study families.toml --checkpoint saved --json study.json --html study.html\n"
            "  foldspan study families.toml --checkpoint saved --shard 3/40\n",
            run_study};
}

}  // namespace foldspan::cli
