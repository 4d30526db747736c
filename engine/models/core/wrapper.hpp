#pragma once

#include "models/core/built_in_learner.hpp"

namespace foldspan::models {

/// A learner that is made of other models.
class Wrapper : public BuiltInLearner {
public:
    [[nodiscard]] virtual std::span<const Model> wrapped() const = 0;

    using Change = std::function<Model(const Model&)>;

    /// For a wrapper that has inner folds: a copy with each wrapped model changed, and so inside those folds. Null for
    /// a pipeline.
    [[nodiscard]] virtual std::shared_ptr<const Learner> with_each(const Change& /*change*/) const { return nullptr; }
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
