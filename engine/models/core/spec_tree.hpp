#pragma once

#include "models/core/components.hpp"

#include <foldspan/step.hpp>

#include <fmt/core.h>

#include <array>

namespace foldspan::models {

/// The nodes that are written between their children, the loosest first.
struct Joint {
    std::string_view name;
    std::string_view separator;
};
inline constexpr Joint intervals_joint{"with", " with "};
inline constexpr Joint pipeline_joint{"|", " | "};
inline constexpr Joint checksum_joint{"#", " #"};
inline constexpr std::array joints{intervals_joint, pipeline_joint, checksum_joint};

/// A choice of steps has them as its children, and may have a child that stands for no step.
inline constexpr std::string_view choice_node = "choice";
inline constexpr std::string_view no_step = "none";

/// Checkpoints hash this text, so what it gives for a released model never changes.
std::string identity_of(const SpecTree& tree);

/// A node that joins `children`. A child that is the same kind of joint gives its own children instead.
SpecTree join(Joint joint, std::vector<SpecTree> children);

/// An entry of SpecTree::parameters.
std::pair<std::string, std::string> setting(std::string name, const auto& value) {
    return {std::move(name), fmt::format("{}", value)};
}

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

}  // namespace foldspan::models
