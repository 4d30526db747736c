#pragma once

#include "base/text.hpp"
#include "models/compose/selection.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace foldspan::models {

/// Turns the standings of a grid's candidates into a curve for each of its parameters.
class TuningCurves {
public:
    /// `choices` has the values of each candidate.
    explicit TuningCurves(std::span<const std::vector<Choice>> choices) {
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
                axis.blank.values.push_back(are_numbers ? *to_number(text)
                                                        : static_cast<double>(axis.blank.values.size()));
            }
            axis.blank.labels = are_numbers ? std::vector<std::string>() : axis.texts;
        }
    }

    [[nodiscard]] TuningCurve of(const std::string& parameter, const Pick& pick, std::size_t repeats) const {
        if (pick.standings.empty()) {
            return {};
        }
        const Axis& axis = axes_.at(parameter);
        TuningCurve curve{.labels = axis.blank.labels};
        std::vector<Standing> rivals;
        for (std::size_t value = 0; value < axis.candidates.size(); ++value) {
            rivals.clear();
            for (const Index candidate : axis.candidates[value]) {
                rivals.insert(rivals.end(), pick.standings[candidate].is_tried ? 1 : 0, pick.standings[candidate]);
            }
            if (rivals.empty()) {
                continue;
            }
            const std::optional<std::size_t> best = best_of(rivals, pick.better);
            curve.values.push_back(axis.blank.values[value]);
            curve.mean.push_back(best ? rivals[*best].mean() : undefined);
            curve.se.push_back(best ? rivals[*best].standard_error(repeats) : undefined);
        }
        return curve;
    }

private:
    struct Axis {
        std::vector<std::string> texts;
        std::vector<std::vector<Index>> candidates;  ///< Those with each value.
        TuningCurve blank;
    };

    std::map<std::string, Axis> axes_;
};

}  // namespace foldspan::models
