#include "spec/common_settings.hpp"

#include "base/text.hpp"
#include "models/core/spec_tree.hpp"
#include "spec/grid_axis.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::spec {
namespace {

/// The one value of a setting, which is taken out. Empty if it has several, or is given twice.
std::optional<std::string> take(StageText& model, std::span<const Parameter> own, const std::string& name) {
    const auto found = std::ranges::find(model.settings, name, &SettingText::name);
    if (found == model.settings.end() || std::ranges::count(own, name, &Parameter::name) > 0) {
        return std::nullopt;
    }
    const std::string value =
        found->values.size() == 1 && !found->values.front().last ? found->values.front().first : "";
    return std::erase_if(model.settings, [&](const SettingText& setting) { return setting.name == name; }) == 1 ? value
                                                                                                                : "";
}

}  // namespace

std::vector<std::pair<std::string, std::string>> CommonSettings::parameters() const {
    std::vector<std::pair<std::string, std::string>> named;
    if (has_threshold) {
        named.push_back(threshold ? models::setting("threshold", *threshold) : models::setting("threshold", "tuned"));
    }
    if (draws) {
        named.push_back(models::setting("draws", *draws));
    }
    return named;
}

CommonSettings take_common_settings(StageText& model, std::span<const Parameter> own) {
    CommonSettings settings;
    if (const auto text = take(model, own, "threshold")) {
        settings = {true, to_number(*text)};
        if (!settings.threshold && *text != "tuned") {
            throw Error("threshold takes one number, as in threshold=0.1, or is chosen by threshold=tuned");
        }
    }
    if (const auto text = take(model, own, "draws")) {
        const double draws = to_number(*text).value_or(0);
        if (draws < 1 || draws > most_candidates || draws != std::floor(draws)) {
            throw Error(fmt::format("draws takes one whole number from 1 to {}, as in draws=50", most_candidates));
        }
        settings.draws = static_cast<std::size_t>(draws);
    }
    return settings;
}

}  // namespace foldspan::spec
