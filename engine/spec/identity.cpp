#include "spec/identity.hpp"

#include "base/text.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/spec_tree.hpp"
#include "spec/built_in.hpp"
#include "spec/grid_axis.hpp"

#include <tuple>

namespace foldspan::spec {
namespace {

/// Far deeper than any model, and shallow enough for the stack whatever a result file holds.
constexpr int deepest = 32;

constexpr std::string_view aim_parameter = "metric";

/// Splits at the separators that stand outside all brackets.
std::vector<std::string_view> split(std::string_view text, std::string_view separator) {
    std::vector<std::string_view> parts;
    std::size_t start = 0;
    std::ptrdiff_t depth = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth +=
            static_cast<int>(text[at] == '(' || text[at] == '[') - static_cast<int>(text[at] == ')' || text[at] == ']');
        if (depth == 0 && at >= start && text.substr(at).starts_with(separator)) {
            parts.push_back(text.substr(start, at - start));
            start = at + separator.size();
        }
    }
    parts.push_back(text.substr(start));
    return parts;
}

SpecTree read_node(std::string_view text, int depth) {
    if (depth == deepest) {
        return {std::string(text)};
    }
    SpecTree tree;
    std::vector<std::string_view> children;
    const auto* joint =
        std::ranges::find_if(models::joints, [&](const auto& one) { return split(text, one.separator).size() > 1; });
    if (joint != models::joints.end()) {
        tree.name = joint->name;
        children = split(text, joint->separator);
    } else if (const std::size_t open = text.find('('); open != std::string_view::npos && text.ends_with(')')) {
        tree.name = text.substr(0, open);
        children = split(text.substr(open + 1, text.size() - open - 2), "; ");
        for (const std::string_view setting : split(children.front(), ",")) {
            const std::size_t equals = setting.find('=');
            tree.parameters.emplace_back(setting.substr(0, equals), setting.substr(equals + 1));
        }
        children.erase(children.begin());
    }
    for (const std::string_view child : children) {
        tree.children.push_back(read_node(child, depth + 1));
    }
    return models::identity_of(tree) == text ? std::move(tree) : SpecTree{std::string(text)};
}

bool has_checksum(const SpecTree& tree) {
    return tree.name == models::checksum_joint.name || std::ranges::any_of(tree.children, has_checksum);
}

void survey(const SpecTree& tree, ModelFacts& facts) {
    facts.names.push_back(tree.name);
    facts.has_steps = facts.has_steps || tree.name == models::pipeline_joint.name;
    if (tree.name == models::tuned_node || tree.name == models::tuning_node) {
        facts.tuning = models::tuning_options(tree);
        const auto aim =
            std::ranges::find(tree.parameters, aim_parameter, [](const auto& setting) { return setting.first; });
        facts.aim = aim != tree.parameters.end() ? aim->second : facts.aim;
    }
    const auto part = std::ranges::find(built_ins(), tree.name, &models::Descriptor::name);
    if (part != built_ins().end() && (!facts.has_callers_parts || (!part->make_model && !part->make_step))) {
        facts.parts.push_back(&*part);
    }
    for (const SpecTree& child : tree.children) {
        survey(child, facts);
    }
}

/// The name of the model behind any steps, checksum and prediction intervals.
std::string final_model(const SpecTree& tree) {
    if (tree.children.empty() || !contains(models::joints, tree.name, &models::Joint::name)) {
        return tree.name;
    }
    return final_model(tree.name == models::pipeline_joint.name ? tree.children.back() : tree.children.front());
}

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
        // A linear model of the covariates alone reads no feature.
        const bool is_null = part->flexibility == 1 && complexity.family.starts_with("covariates");
        complexity.flexibility = part->make_model && !is_null ? part->flexibility : complexity.flexibility;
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

SpecTree read_identity(std::string_view identity) { return read_node(identity, 0); }

ModelFacts facts_of(SpecTree tree) {
    ModelFacts facts{.tree = {}, .has_callers_parts = has_checksum(tree)};
    survey(tree, facts);
    const auto model = std::ranges::find(facts.parts, final_model(tree), &models::Descriptor::name);
    facts.ignores_features = model != facts.parts.end() && (*model)->ignores_features;
    facts.tree = std::move(tree);
    return facts;
}

SpecTree aimed_at(const SpecTree& tree, const std::string& metric) {
    SpecTree tuning{std::string(models::tuning_node), models::settings_of(facts_of(tree).tuning)};
    tuning.parameters.emplace_back(aim_parameter, metric);
    std::vector<SpecTree> parts = tree.name == models::intervals_joint.name ? tree.children : std::vector{tree};
    std::erase_if(parts, [](const SpecTree& part) { return part.name == models::tuning_node; });
    parts.insert(parts.begin() + 1, std::move(tuning));
    return models::join(models::intervals_joint, std::move(parts));
}

bool ModelFacts::is_spelled_by(std::string_view name) const {
    const std::string_view first = name.substr(name.starts_with('[') ? 1 : 0);
    return contains(names, first.substr(0, first.find_first_of(" (|,]"))) || contains(names, name);
}

bool Complexity::is_below(const Complexity& other) const {
    const auto ours = std::tie(flexibility, steps, is_tuned);
    const auto theirs = std::tie(other.flexibility, other.steps, other.is_tuned);
    return ours != theirs ? ours < theirs : family == other.family && settings < other.settings;
}

std::optional<Complexity> complexity_of(const ModelFacts& facts) {
    Complexity complexity;
    return !facts.has_callers_parts && add_complexity(facts.tree, complexity) ? std::optional(complexity)
                                                                              : std::nullopt;
}

bool went_past_grid(const ModelFacts& facts, const std::string& parameter, std::size_t tried) {
    const std::string identity = models::identity_of(facts.tree);
    return std::ranges::any_of(facts.parts, [&](const models::Descriptor* part) {
        const auto declared = std::ranges::find(part->parameters, parameter, &models::Declaration::name);
        if (declared == part->parameters.end() || declared->further.empty()) {
            return false;
        }
        const Axis grid(*declared, read_values(declared->default_value));
        return tried > grid.size() && identity.find(parameter + "=" + grid.text()) != std::string::npos;
    });
}

}  // namespace foldspan::spec
