#pragma once

#include "base/text.hpp"
#include "models/compose/selection.hpp"
#include "models/compose/tuned.hpp"

#include <map>

namespace foldspan::models {

/// Turns the standings of a grid's candidates into a curve for each of its parameters.
class TuningCurves {
public:
    /// `choices` has the values of each candidate.
    TuningCurves(std::vector<std::vector<Choice>> choices, bool is_raced) : is_raced_(is_raced) {
        for (Index candidate = 0; candidate < choices.size(); ++candidate) {
            if (is_raced) {
                const auto text = [](const Choice& choice) { return choice.parameter + "=" + choice.value; };
                names_.push_back(joined(mapped(choices[candidate], text), ", "));
                choices[candidate].push_back({whole_candidate, names_.back()});
            }
            for (const Choice& choice : choices[candidate]) {
                Axis& axis = axes_[choice.parameter];
                const std::size_t place = position_of(axis.texts, choice.value);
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
            if (rivals.empty() && curve.labels.empty()) {
                continue;
            }
            rivals.emplace_back();
            const Standing& best = rivals[best_of(rivals, pick.better).value_or(rivals.size() - 1)];
            curve.values.push_back(axis.blank.values[value]);
            curve.mean.push_back(best.folds > 0 ? best.mean() : undefined);
            curve.se.push_back(best.standard_error(repeats));
            curve.folds.insert(curve.folds.end(), is_raced_ ? 1 : 0, static_cast<double>(best.folds));
        }
        return curve;
    }

    [[nodiscard]] Choice of_candidates(const Pick& pick) const {
        return {whole_candidate, names_[pick.candidate], false, of(whole_candidate, pick, 1)};
    }

private:
    struct Axis {
        std::vector<std::string> texts;
        std::vector<std::vector<Index>> candidates;  ///< Those with each value.
        TuningCurve blank;
    };

    bool is_raced_;
    std::vector<std::string> names_;
    std::map<std::string, Axis> axes_;
};

}  // namespace foldspan::models
