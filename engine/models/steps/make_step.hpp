#pragma once

#include <foldspan/step.hpp>

namespace foldspan::models {

struct StepTraits {
    std::string identity;
    bool row_wise = false;
    Gaps gaps = Gaps::refused;
};

/// What fitting a step gives: the width of its output, and the function that writes it.
struct Mapping {
    std::size_t columns = 0;
    std::function<void(Rows features, MutableRows out)> apply;
};

/// A step from a function that trains.
Step make_step(StepTraits traits, std::function<Mapping(const Training&, Context&)> fit);

}  // namespace foldspan::models
