#pragma once

#include "models/core/spec_tree.hpp"

namespace foldspan::models {

/// A learner that is made of other models.
class Wrapper : public BuiltInLearner {
public:
    [[nodiscard]] virtual std::span<const Model> wrapped() const = 0;
};

}  // namespace foldspan::models
