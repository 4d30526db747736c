#include "models/core/parameters.hpp"

#include "base/text.hpp"
#include "models/core/spec_tree.hpp"

#include <cmath>

namespace foldspan::models {
namespace {

/// As a spec would give it; empty without a field.
std::string text_of(const Declaration::Field& field) {
    const auto write = []<class Pointer>(Pointer value) {
        if constexpr (std::is_pointer_v<Pointer>) {
            const std::string text = fmt::format("{}", *value);
            return text == std::to_string(automatic) ? "auto" : text;
        } else {
            return std::string();
        }
    };
    return std::visit(write, field);
}

auto load_by(auto Descriptor::* loader, const Operator& saved, const Loading& loading) {
    const auto found = std::ranges::find(loading.descriptors, saved.name, &Descriptor::name);
    refuse_if(found == loading.descriptors.end() || saved.version > found->version,
              "this foldspan does not know version {} of the operator {}. Use a newer foldspan", saved.version,
              in_quotes(saved.name));
    saved.require((*found).*loader != nullptr, "place among the steps and the model");
    return ((*found).*loader)(saved, loading);
}

}  // namespace

bool Declaration::allows(double value) const {
    return std::isfinite(value) && (excludes_least ? value > least : value >= lowest()) &&
           (excludes_most ? value < most : value <= most) && (kind == Kind::number || value == std::floor(value)) &&
           (kind != Kind::odd_count || std::fmod(value, 2) == 1);
}

void Declaration::refuse(std::string_view value, std::string_view prefix) const {
    std::string valid = kind == Kind::number ? "numbers" : kind == Kind::count ? "whole numbers" : "odd whole numbers";
    if (std::isfinite(lowest())) {
        valid += fmt::format(" {} {}", excludes_least ? "above" : "from", lowest());
    }
    if (std::isfinite(highest())) {
        valid += fmt::format(" {} {}", excludes_most ? "and below" : "up to", highest());
    }
    throw_error("{}{} cannot be {}. Valid: {}{}.", prefix, name, in_quotes(value), valid,
                takes_auto ? ", or auto" : "");
}

Declaration number_parameter(std::string name, std::string default_value, std::string phrase) {
    return {{std::move(name), Parameter::Kind::number, std::move(default_value)}, std::move(phrase)};
}

Declaration count_parameter(std::string name, std::string default_value, std::string phrase) {
    return {{std::move(name), Parameter::Kind::count, std::move(default_value), 1}, std::move(phrase)};
}

Declaration word_parameter(std::string name, std::vector<std::string> words, std::string phrase) {
    return {{.name = std::move(name),
             .kind = Parameter::Kind::word,
             .default_value = words.front(),
             .words = std::move(words)},
            std::move(phrase)};
}

Declaration parameter(std::string name, Declaration::Field field, std::string phrase) {
    const bool is_count = std::holds_alternative<std::size_t*>(field);
    Declaration declaration =
        (is_count ? count_parameter : number_parameter)(std::move(name), text_of(field), std::move(phrase));
    if (!is_count && !std::holds_alternative<double*>(field)) {
        declaration.kind = Parameter::Kind::flag;
        declaration.default_value = "false";
    }
    declaration.field = field;
    return declaration;
}

Declaration balance_parameter(Declaration::Field field) {
    return parameter("balance", field, "classes weighted equally");
}

Declaration probability_parameter() { return parameter("probability", {}, "scores calibrated to probabilities"); }

SpecTree checked_tree(std::string name, const Declarations& declarations, const Declarations& defaults) {
    SpecTree tree{std::move(name)};
    for (const Declaration& declaration : declarations) {
        const std::string text = text_of(declaration.field);
        const auto usual = std::ranges::find(defaults, declaration.name, &Parameter::name);
        if (text.empty() || (declaration.is_optional && usual != defaults.end() && text == usual->default_value)) {
            continue;
        }
        if (declaration.kind != Parameter::Kind::flag && !(declaration.takes_auto && text == "auto") &&
            !declaration.allows(to_number(text).value_or(std::nan("")))) {
            declaration.refuse(text, tree.name + ": ");
        }
        tree.parameters.emplace_back(declaration.name, text);
    }
    return tree;
}

void assign(const Declarations& declarations, const Arguments& given) {
    for (const Declaration& declaration : declarations) {
        if (auto* const* count = std::get_if<std::size_t*>(&declaration.field)) {
            **count = given.word(declaration.name) == "auto" ? automatic : given.count(declaration.name);
        } else if (auto* const* number = std::get_if<double*>(&declaration.field)) {
            **number = given.number(declaration.name);
        } else if (auto* const* flag = std::get_if<bool*>(&declaration.field)) {
            **flag = given.flag(declaration.name);
        }
    }
}

std::unique_ptr<Fitted> Loading::model(const Operator& saved) const {
    return is_own(saved) ? load_own(saved, *this) : load_by(&Descriptor::load_model, saved, *this);
}

std::unique_ptr<FittedStep> Loading::step(const Operator& saved) const {
    return load_by(&Descriptor::load_step, saved, *this);
}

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
    return is_joint ? inside : tree.name + (inside.empty() ? "" : "(" + inside + ")");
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
