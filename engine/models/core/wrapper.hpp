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
    /// Throws Error if it cannot serve this many classes, which its traits have no way to say.
    virtual void check_classes(std::size_t /*classes*/) const {}
    /// See decide_tuning(). Unset where the wrapper has nothing to decide.
    [[nodiscard]] virtual std::optional<Model> decided(const Training& /*training*/, Context& /*context*/) const {
        return std::nullopt;
    }
};

/// `model` with the candidates that tuning picks for these rows in place of its grids; the notes name them. The inner
/// folds are repeated, so that the choice hardly depends on how they were dealt.
inline Model decide_tuning(const Model& model, const Training& training, Context& context) {
    const auto* wrapper = dynamic_cast<const Wrapper*>(&model.learner());
    return wrapper != nullptr ? wrapper->decided(training, context).value_or(model) : model;
}

}  // namespace foldspan::models
