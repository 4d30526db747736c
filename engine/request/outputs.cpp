#include "base/text.hpp"
#include "io/datasets/reading.hpp"
#include "models/core/fitted.hpp"
#include "request/options.hpp"
#include "request/resolve.hpp"
#include "study/fitted/state.hpp"

#include <sys/stat.h>
#include <nlohmann/json.hpp>

#include <set>

namespace foldspan::request {
namespace {

namespace fs = std::filesystem;

/// Equal for all names of one file, whether it exists or not. Empty for a stream or a device, which may be shared.
std::string key_of(const fs::path& path) {
    struct stat file{};
    if (path == "-" || ::stat(path.c_str(), &file) == 0) {
        return path == "-" || S_ISCHR(file.st_mode) ? "" : fmt::format("{} {}", file.st_dev, file.st_ino);
    }
    std::error_code ignored;
    const fs::path target = fs::is_symlink(path, ignored) ? path.parent_path() / fs::read_symlink(path, ignored) : path;
    return fs::weakly_canonical(fs::absolute(target, ignored), ignored);
}

bool holds_rows(const models::Operator& saved) {
    return saved.arrays.contains("rows") || saved.arrays.contains("pool") ||
           std::ranges::any_of(saved.children, holds_rows);
}

using Json = nlohmann::ordered_json;

Json json_of(const ModelForecast& model) {
    return {{"name", printable(model.name)},
            {"fits", model.fits},
            {"reused", model.reused},
            {"seconds", model.seconds},
            {"lower_bound", model.lower_bound}};
}

}  // namespace

std::vector<fs::path> inputs_of(const Request& request) {
    std::vector<fs::path> inputs;
    for (const auto& [option, path] : paths_of(request, input)) {
        inputs.emplace_back(path);
        append(inputs, io::files_behind(path, request.reading.format));
    }
    return inputs;
}

void check_paths(std::span<const Request> requests, std::span<const fs::path> read_before) {
    std::set<std::string> inputs;
    std::ranges::transform(read_before, std::inserter(inputs, inputs.end()), key_of);
    for (const Request& request : requests) {
        std::ranges::transform(inputs_of(request), std::inserter(inputs, inputs.end()), key_of);
    }
    std::map<std::string, std::string> writers;
    for (const Request& request : requests) {
        for (const auto& [option, path] : paths_of(request, output)) {
            const std::string key = key_of(path);
            if (key.empty()) {
                continue;
            }
            if (inputs.contains(key) || fs::path(path).extension() == ".journal") {
                throw Refusal(fmt::format("{} would replace the {} {}. Give it another file.", mention(option),
                                          inputs.contains(key) ? "input" : "journal", in_quotes(path)));
            }
            if (const auto [writer, is_first] = writers.try_emplace(key, option); !is_first) {
                throw Refusal(fmt::format("{} and {} both write to {}. Give each a file of its own.",
                                          mention(writer->second), mention(option), in_quotes(path)));
            }
            if (option != "predictions" && option != "coefficients") {
                refuse_to_replace_data(path);
            }
        }
    }
}

std::string note_on_saving(const FittedModel& model) {
    const std::vector<FittedModel> all = model.targets().empty() ? std::vector{model} : model.targets();
    return std::ranges::any_of(all,
                               [](const FittedModel& own) { return holds_rows(models::save(*own.state().predictor)); })
               ? "The model's file holds rows of the training data. Share it only as you would share those."
               : "";
}

Outputs::Outputs(const Request& request, std::span<const fs::path> read_before) {
    check_paths({&request, 1}, read_before);
    for (const auto& [option, path] : paths_of(request, output)) {
        if (!files_.try_emplace(option, path).first->second.is_standard_output()) {
            continue;
        }
        // A run's report goes there before its model is fitted.
        refuse_if(request.command == run && (option == "save" || option == "coefficients"),
                  "{} cannot share standard output. Give it a file.", mention(option));
        refuse_if(takes_standard_output(), "{} and {} both write to standard output. Give each a file of its own.",
                  mention(on_standard_output_), mention(option));
        on_standard_output_ = option;
    }
}

OutputFile* Outputs::find(const std::string& option) {
    const auto found = files_.find(option);
    return found != files_.end() ? &found->second : nullptr;
}

std::function<void(const SplitPredictions&)> Outputs::predictions() {
    OutputFile* file = find("predictions");
    return file != nullptr ? predictions_writer(file->stream()) : nullptr;
}

ModelForecast total_of(const Forecast& forecast) {
    ModelForecast all{.name = "total"};
    for (const ModelForecast& model : forecast.models) {
        all.fits += model.fits;
        all.reused += model.reused;
        all.seconds += model.seconds;
        all.lower_bound = all.lower_bound || model.lower_bound;
    }
    return all;
}

std::string forecast_json(const Forecast& forecast, std::size_t memory_limit) {
    Json models = Json::array();
    std::ranges::transform(forecast.models, std::back_inserter(models), json_of);
    const Json all{
        {"total", json_of(total_of(forecast))},  {"models", models},
        {"threads", forecast.threads},           {"memory", forecast.memory},
        {"least_memory", forecast.least_memory}, {"memory_limit", memory_limit > 0 ? Json(memory_limit) : Json()},
        {"notices", forecast.notices},           {"warnings", forecast.warnings}};
    return all.dump(2);
}

}  // namespace foldspan::request
