#include "models/core/spec_tree.hpp"

#include <algorithm>

namespace foldspan::models {

std::string identity_of(const SpecTree& tree) {
    const auto* joint = std::ranges::find(joints, tree.name, &Joint::name);
    const bool is_joint = joint != joints.end() && !tree.children.empty();
    std::string inside;
    for (const auto& [name, value] : tree.parameters) {
        inside += fmt::format("{}{}={}", inside.empty() ? "" : ",", name, value);
    }
    for (const SpecTree& child : tree.children) {
        inside.append(inside.empty() ? "" : is_joint ? joint->separator : "; ").append(identity_of(child));
    }
    if (is_joint) {
        return inside;
    }
    return inside.empty() ? tree.name : fmt::format("{}({})", tree.name, inside);
}

SpecTree join(Joint joint, std::vector<SpecTree> children) {
    SpecTree tree{.name = std::string(joint.name)};
    for (SpecTree& child : children) {
        if (child.name == joint.name && !child.children.empty()) {
            std::ranges::move(child.children, std::back_inserter(tree.children));
        } else {
            tree.children.push_back(std::move(child));
        }
    }
    return tree.children.size() == 1 ? std::move(tree.children.front()) : std::move(tree);
}

}  // namespace foldspan::models
