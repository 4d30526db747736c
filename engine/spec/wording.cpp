#include "base/text.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/spec_tree.hpp"
#include "spec/identity.hpp"

namespace foldspan::spec {
namespace {

using models::Declaration;

/// What a spec may ask of any model, and the flag that the identity of C++'s ridge() has.
const models::Declarations& common_parameters() {
    static const models::Declarations common{
        models::number_parameter("threshold", "", "a decision threshold of *")
            .worded("tuned", "a decision threshold tuned on inner folds"),
        models::count_parameter("draws", "", "* of these combinations drawn at random"),
        models::parameter("relative", {}, "the penalty relative to the features' sum of squares")};
    return common;
}

/// "1 to 15" for a range, and "1, 5 or 10" for a list.
std::string value_words(std::string value) {
    constexpr std::size_t most_listed = 5;
    if (value.starts_with('[') && value.ends_with(']')) {
        const std::vector<std::string> values = to_list(value.substr(1, value.size() - 2));
        return values.size() > most_listed
                   ? fmt::format("{} to {} ({} values)", values.front(), values.back(), values.size())
                   : series(values, "or");
    }
    const std::size_t dots = value.find("..");
    return dots == std::string::npos ? value : value.replace(dots, 2, " to ");
}

/// Empty for a setting that is not worth a mention.
std::string setting_words(const models::Descriptor& part, const SpecTree& tree, const std::string& name,
                          const std::string& value) {
    std::string words = name + " set to *";
    for (const models::Declarations* declarations : {&common_parameters(), &part.parameters}) {
        const auto declared = std::ranges::find(*declarations, name, &Declaration::name);
        if (declared == declarations->end()) {
            continue;
        }
        words = declared->phrase + (declared->kind == Parameter::Kind::flag && value != "true" ? " or not" : "");
        for (const auto& [when, special] : declared->special) {
            const auto is_named = [&other = when](const auto& setting) { return setting.first == other; };
            words = when == value || std::ranges::any_of(tree.parameters, is_named) ? special : words;
        }
    }
    const std::size_t star = words.find('*');
    return value == "false" ? "" : star == std::string::npos ? words : words.replace(star, 1, value_words(value));
}

std::string part_words(const ModelFacts& facts, const SpecTree& tree, std::set<std::string>& cited) {
    constexpr std::size_t longest = 300;
    const auto found = std::ranges::find(facts.parts, tree.name, &models::Descriptor::name);
    if (found == facts.parts.end() || (*found)->meaning.empty()) {
        const std::string identity = models::identity_of(tree);
        return identity.size() > longest ? in_quotes(identity) : identity;
    }
    const models::Descriptor& part = **found;
    std::vector<std::string> settings;
    std::string method;
    for (const Declaration& parameter : part.parameters) {
        const auto usual = parameter.special.find(parameter.default_value);
        if (parameter.is_optional && usual != parameter.special.end() && usual->second.starts_with(' ')) {
            method = usual->second;
        }
    }
    for (const auto& [name, value] : tree.parameters) {
        std::string words = setting_words(part, tree, name, value);
        if (words.starts_with(' ')) {
            method = std::move(words);
        } else if (!words.empty()) {
            // Several methods were tried, so the usual one is not to be named.
            method = name == "method" ? "" : method;
            settings.push_back(std::move(words));
        }
    }
    const bool is_new = !part.citation.empty() && cited.insert(part.citation).second;
    return part.meaning + method + (is_new ? " (" + part.citation + ")" : "") +
           (settings.empty() ? "" : " with " + series(settings));
}

std::string tree_words(const ModelFacts& facts, const SpecTree& tree, std::set<std::string>& cited) {
    const auto of = [&](const SpecTree& child) { return tree_words(facts, child, cited); };
    if (tree.children.empty()) {
        return part_words(facts, tree, cited);
    }
    if (tree.name == models::pipeline_joint.name) {
        return joined(mapped(tree.children, of), "; then ");
    }
    if (tree.name == models::choice_node) {
        return "a choice of " + joined(mapped(tree.children, of), ", or ");
    }
    if (tree.name == models::tuned_node) {
        return fmt::format("the best of {}, of which the last was {}", counted(tree.children.size(), "candidate"),
                           of(tree.children.back()));
    }
    std::string words = of(tree.children.front());
    if (tree.name == models::intervals_joint.name && tree.children.back().name != models::tuning_node) {
        return words + "; and then " + of(tree.children.back());
    }
    return tree.name == "softmax" ? words + "; then its scores calibrated to probabilities" : words;
}

}  // namespace

std::string in_words(const ModelFacts& facts, std::set<std::string>& cited) {
    return tree_words(facts, facts.tree, cited);
}

}  // namespace foldspan::spec
