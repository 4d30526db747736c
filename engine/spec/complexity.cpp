#include "spec/complexity.hpp"

#include "base/text.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/spec_tree.hpp"
#include "spec/built_in.hpp"
#include "spec/grid_axis.hpp"
#include "spec/identity.hpp"

#include <algorithm>
#include <tuple>

namespace foldspan::spec {
namespace {

/// Adds a node and its children. Returns whether all are built in.
bool add_complexity(const SpecTree& tree, Complexity& complexity) {
    if ((tree.name == models::tuned_node || tree.name == models::choice_node) && !tree.children.empty()) {
        complexity.is_tuned = true;
        return add_complexity(tree.children.back(), complexity);
    }
    const auto part = std::ranges::find(built_ins(), tree.name, &models::Descriptor::name);
    if (part == built_ins().end() && tree.children.empty()) {
        return false;
    }
    if (part != built_ins().end() && (part->make_model || part->make_step)) {
        complexity.steps += part->make_step ? 1 : 0;
        complexity.flexibility = part->make_model ? part->flexibility : complexity.flexibility;
        complexity.family += tree.name;
        for (const auto& [name, value] : tree.parameters) {
            const auto parameter = std::ranges::find(part->parameters, name, &Parameter::name);
            const std::optional<double> number = to_number(value);
            complexity.is_tuned =
                complexity.is_tuned || value.starts_with('[') || value.find("..") != std::string::npos;
            if (parameter != part->parameters.end() && number) {
                complexity.family += " " + name;
                complexity.settings.push_back(spec::complexity(*parameter, *number));
            } else {
                complexity.family += fmt::format(" {}={}", name, value);
            }
        }
    }
    return std::ranges::all_of(tree.children, [&](const SpecTree& child) { return add_complexity(child, complexity); });
}

}  // namespace

bool Complexity::is_below(const Complexity& other) const {
    const auto ours = std::tie(flexibility, steps, is_tuned);
    const auto theirs = std::tie(other.flexibility, other.steps, other.is_tuned);
    return ours != theirs ? ours < theirs : family == other.family && settings < other.settings;
}

std::optional<Complexity> complexity_of(std::string_view identity) {
    Complexity complexity;
    const SpecTree tree = read_identity(identity);
    return !has_checksum(tree) && add_complexity(tree, complexity) ? std::optional(complexity) : std::nullopt;
}

}  // namespace foldspan::spec
