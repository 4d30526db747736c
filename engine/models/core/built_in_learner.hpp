#pragma once

#include "models/core/components.hpp"
#include "models/core/spec_tree.hpp"

namespace foldspan::models {

/// The traits of a model that takes counts and serves both tasks, unless it balances classes.
inline Traits serving_both(Output for_classes, bool balance) {
    return {.classification = for_classes,
            .regression = balance ? std::nullopt : std::optional(Output::values),
            .uses_counts = true,
            .classes_only = balance ? "balance=true" : ""};
}

/// The traits of a model that takes counts, and only classifies.
inline Traits serving_classes(Output output) { return {.classification = output, .uses_counts = true}; }

/// A built-in learner. Its traits carry the identity of its tree.
class BuiltInLearner : public Learner {
public:
    [[nodiscard]] virtual SpecTree spec_tree() const = 0;
    [[nodiscard]] Traits traits() const final;
    /// What train() gives, with a check of the shapes that it is given.
    [[nodiscard]] std::unique_ptr<Fitted> fit(const Training& training, Context& context) const final;
    [[nodiscard]] virtual std::unique_ptr<Fitted> train(const Training& training, Context& context) const = 0;
    /// Empty unless the model works through components.
    [[nodiscard]] virtual ComponentFinder component_finder() const { return {}; }
    /// For a model that only reads another's fit by a rule of its own: that one, which is explained in its place.
    [[nodiscard]] virtual std::optional<Model> explained_as() const { return std::nullopt; }

private:
    /// The identity is filled in afterwards.
    [[nodiscard]] virtual Traits other_traits() const = 0;
};

/// Empty unless the model is built in and works through components.
ComponentFinder finder_of(const Model& model);

}  // namespace foldspan::models
