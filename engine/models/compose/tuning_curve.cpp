#include "models/compose/tuning_curve.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace foldspan::models {

TuningCurves::TuningCurves(std::span<const std::vector<Choice>> choices) {
    for (Index candidate = 0; candidate < choices.size(); ++candidate) {
        for (const Choice& choice : choices[candidate]) {
            Axis& axis = axes_[choice.parameter];
            const auto place =
                static_cast<std::size_t>(std::ranges::find(axis.texts, choice.value) - axis.texts.begin());
            if (place == axis.texts.size()) {
                axis.texts.push_back(choice.value);
                axis.candidates.emplace_back();
            }
            axis.candidates[place].push_back(candidate);
        }
    }
    for (auto& [parameter, axis] : axes_) {
        const bool are_numbers =
            std::ranges::all_of(axis.texts, [](const auto& text) { return to_number(text).has_value(); });
        for (const std::string& text : axis.texts) {
            axis.blank.values.push_back(are_numbers ? *to_number(text) : static_cast<double>(axis.blank.values.size()));
        }
        axis.blank.labels = are_numbers ? std::vector<std::string>() : axis.texts;
        axis.blank.mean = axis.blank.se = std::vector(axis.texts.size(), undefined);
    }
}

TuningCurve TuningCurves::of(const std::string& parameter, const Pick& pick, std::size_t repeats) const {
    if (pick.standings.empty()) {
        return {};
    }
    const Axis& axis = axes_.at(parameter);
    TuningCurve curve = axis.blank;
    std::vector<Standing> rivals;
    for (std::size_t value = 0; value < axis.candidates.size(); ++value) {
        rivals.clear();
        for (const Index candidate : axis.candidates[value]) {
            rivals.push_back(pick.standings[candidate]);
        }
        if (const std::optional<std::size_t> best = best_of(rivals, pick.better)) {
            curve.mean[value] = rivals[*best].mean();
            curve.se[value] = rivals[*best].standard_error(repeats);
        }
    }
    return curve;
}

}  // namespace foldspan::models
