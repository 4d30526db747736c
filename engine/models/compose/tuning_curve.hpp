#pragma once

#include "models/compose/selection.hpp"

#include <map>

namespace foldspan::models {

/// Turns the standings of a grid's candidates into a curve for each of its parameters.
class TuningCurves {
public:
    /// `choices` has the values of each candidate.
    explicit TuningCurves(std::span<const std::vector<Choice>> choices);

    [[nodiscard]] TuningCurve of(const std::string& parameter, const Pick& pick, std::size_t repeats) const;

private:
    struct Axis {
        std::vector<std::string> texts;
        std::vector<std::vector<Index>> candidates;  ///< Those with each value.
        TuningCurve blank;
    };

    std::map<std::string, Axis> axes_;
};

}  // namespace foldspan::models
