#pragma once

#include "models/core/spec_tree.hpp"

namespace foldspan::models {

/// A learner that is made of other models.
class Wrapper : public BuiltInLearner {
public:
    [[nodiscard]] virtual std::span<const Model> wrapped() const = 0;

    /// For a wrapper that has inner folds: a copy with `step` in front of each wrapped model, and so inside those
    /// folds. Null where a spec would put a step in front of the wrapper itself.
    [[nodiscard]] virtual std::shared_ptr<const Learner> with_step_inside(const Step& /*step*/) const {
        return nullptr;
    }
};

}  // namespace foldspan::models
