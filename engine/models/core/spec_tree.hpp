#pragma once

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

}  // namespace foldspan::models
