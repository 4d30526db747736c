#pragma once

#include <foldspan/model.hpp>

namespace foldspan::models {

/// A learner that is made of other models.
class Wrapper : public Learner {
public:
    [[nodiscard]] virtual std::span<const Model> wrapped() const = 0;
};

/// Throws Error if a row-wise step at the head of `model` cannot take the data, naming the row and the column as the
/// data's source does. No split could escape such an error, so it is better met before any work.
void check_leading_steps(const Model& model, const Dataset& data);

}  // namespace foldspan::models
