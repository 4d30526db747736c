#include "base/text.hpp"
#include "request/options.hpp"
#include "request/resolve.hpp"

namespace foldspan::request {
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

Outputs::Outputs(const Request& request, std::span<const Request> others) {
    auto inputs = paths_of(request, input);
    for (const Request& other : others) {
        std::ranges::copy(paths_of(other, input), std::back_inserter(inputs));
    }
    const auto outputs = paths_of(request, output);
    for (auto next = outputs.begin(); next != outputs.end(); ++next) {
        const auto& [option, path] = *next;
        const auto is_same = [&](const auto& other) { return is_same_file(other.second, next->second); };
        if (std::ranges::any_of(inputs, is_same)) {
            throw_error("{} would replace the input {}. Give it another file.", mention(option), in_quotes(path));
        }
        if (const auto earlier = std::find_if(outputs.begin(), next, is_same); earlier != next) {
            throw_error("{} and {} both write to {}. Give each a file of its own.", mention(earlier->first),
                        mention(option), in_quotes(path));
        }
        if (!files_.try_emplace(option, path).first->second.is_standard_output()) {
            continue;
        }
        // A run's report goes there before its model is fitted.
        if (request.command == run && (option == "save" || option == "coefficients")) {
            throw Error(mention(option) + " cannot share standard output. Give it a file.");
        }
        if (takes_standard_output()) {
            throw_error("{} and {} both write to standard output. Give each a file of its own.",
                        mention(on_standard_output_), mention(option));
        }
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

}  // namespace foldspan::request
