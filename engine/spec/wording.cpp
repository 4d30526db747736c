#include "spec/wording.hpp"

#include "base/text.hpp"
#include "models/compose/tuned.hpp"
#include "models/core/spec_tree.hpp"
#include "spec/identity.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace foldspan::spec {
namespace {

struct Phrase {
    std::string_view parameter;
    std::string_view usual;      ///< The value takes the place of the star.
    std::string_view special{};  ///< For the value `when`.
    std::string_view when{};
};

/// A parameter means the same in every model that has it, but where one is named in front.
constexpr auto phrases = std::to_array<Phrase>({
    {"alpha", "a penalty of *"},
    {"alpha_share", "a penalty of * times the least that leaves no feature"},
    {"asymmetry", "an asymmetry of *"},
    {"crop.from", "* as its start"},
    {"crop.to", "* as its end"},
    {"drop_missing.share", "a share of at most * missing"},
    {"impute.k", "* neighbours", "1 neighbour", "1"},
    {"norm", "the * norm", "the sum as the norm", "sum"},
    {"smoothness", "a smoothness of *"},
    {"c", "a cost C of *"},
    {"draws", "* of these combinations drawn at random"},
    {"epsilon", "errors within * ignored"},
    {"relative_epsilon", "errors within * standard deviations of the target ignored"},
    {"gamma", "a kernel parameter gamma of *"},
    {"kernel", "a * kernel", "a radial kernel", "rbf"},
    {"knn.k", "* neighbours", "1 neighbour", "1"},
    {"l1", "an L1 share of *"},
    {"relative_c", "a cost C of * for standardised data"},
    {"relative_gamma", "a gamma of * over the features' total variance"},
    {"rule", "classes assigned by the * rule"},
    {"share", "a share of * kept for calibration"},
    {"shrinkage", "the covariance shrunk by *"},
    {"threshold", "a decision threshold of *", "a decision threshold tuned on inner folds", "tuned"},
    {"balance", "classes weighted equally"},
    {"components", "* components", "1 component", "1"},
    {"deriv", "a derivative of order *", "no derivative", "0"},
    {"features", "a share of * of the features tried at each cut"},
    {"folds", "* folds"},
    {"k", "* of them kept"},
    {"level", "a level of *"},
    {"max_depth", "a depth of at most *", "no limit on the depth", "0"},
    {"min_leaf", "at least * rows a leaf", "at least 1 row a leaf", "1"},
    {"offset", "an offset of *", "no offset", "0"},
    {"order", "a polynomial of degree *"},
    {"probability", "scores calibrated to probabilities"},
    {"quantile", "the * quantile as its aim", "the usual loss", "0"},
    {"rate", "a learning rate of *"},
    {"relative", "the penalty relative to the features' sum of squares"},
    {"relative_alpha", "a penalty of * times the features' sum of squares"},
    {"trees", "* trees", "1 tree", "1"},
    {"window", "a window of * points"},
});

/// The words that follow "the replacement of missing values"; empty for a list of methods.
std::string_view imputed_by(std::string_view method) {
    constexpr auto methods = std::to_array<std::pair<std::string_view, std::string_view>>({
        {"mean", " by their feature's mean"},
        {"median", " by their feature's median"},
        {"half-min", " by half their feature's minimum"},
        {"knn", " by the mean of the nearest rows"},
        {"interpolate", " by interpolation along the spectrum"},
        {"interpolate-mean", " by interpolation along the spectrum, or else by their feature's mean"},
        {"suited", " in the place and by the method that suited each choice of steps"},
    });
    const auto* found = std::ranges::find_if(methods, [&](const auto& entry) { return entry.first == method; });
    return found != methods.end() ? found->second : "";
}

/// "1 to 15" for a range, and "1, 5 or 10" for a list.
std::string value_words(std::string value) {
    constexpr std::size_t most_listed = 5;
    if (value.starts_with('[') && value.ends_with(']')) {
        std::vector<std::string> values(1);
        for (const char letter : value.substr(1, value.size() - 2)) {
            if (letter == ',') {
                values.emplace_back();
            } else {
                values.back() += letter;
            }
        }
        return values.size() > most_listed
                   ? fmt::format("{} to {} ({} values)", values.front(), values.back(), values.size())
                   : series(values, "or");
    }
    const std::size_t dots = value.find("..");
    return dots == std::string::npos ? value : value.replace(dots, 2, " to ");
}

std::string setting_words(const std::string& part, const std::string& parameter, const std::string& value) {
    const auto* own = std::ranges::find(phrases, part + "." + parameter, &Phrase::parameter);
    const auto* phrase = own != phrases.end() ? own : std::ranges::find(phrases, parameter, &Phrase::parameter);
    if (phrase == phrases.end()) {
        return fmt::format("{} set to {}", parameter, value_words(value));
    }
    std::string words(value == phrase->when ? phrase->special : phrase->usual);
    if (const std::size_t star = words.find('*'); star != std::string::npos) {
        return words.replace(star, 1, value_words(value));
    }
    return value == "true" || value == phrase->when ? words : words + " or not";
}

class Wording {
public:
    Wording(std::string_view identity, std::set<std::string>& cited) : facts_(facts_of(identity)), cited_(cited) {}

    std::string whole() { return of(facts_.tree); }

private:
    std::string of(const SpecTree& tree) {
        if (tree.children.empty()) {
            return part(tree);
        }
        if (tree.name == models::pipeline_joint.name) {
            std::string words;
            for (const SpecTree& child : tree.children) {
                words += (words.empty() ? "" : "; then ") + of(child);
            }
            return words;
        }
        if (tree.name == models::choice_node) {
            std::string words;
            for (const SpecTree& child : tree.children) {
                words += (words.empty() ? "a choice of " : ", or ") + of(child);
            }
            return words;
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

    std::string part(const SpecTree& tree) {
        constexpr std::size_t longest = 300;
        const auto found = std::ranges::find(facts_.parts, tree.name, &models::Descriptor::name);
        if (found == facts_.parts.end() || (*found)->meaning.empty()) {
            const std::string identity = models::identity_of(tree);
            return identity.size() > longest ? in_quotes(identity) : identity;
        }
        const models::Descriptor& part = **found;
        std::vector<std::string> settings;
        settings.reserve(tree.parameters.size());
        std::string_view method = part.name == "impute" ? imputed_by("mean") : "";
        const bool is_relative =
            std::ranges::any_of(tree.parameters, [](const auto& setting) { return setting.first == "relative_c"; });
        for (const auto& [name, value] : tree.parameters) {
            const bool is_method = part.name == "impute" && name == "method";
            method = is_method ? imputed_by(value) : method;
            if (!is_method || method.empty()) {
                settings.push_back(
                    setting_words(part.name, is_relative && name == "epsilon" ? "relative_epsilon" : name, value));
            }
        }
        const bool is_new = !part.citation.empty() && cited_.insert(part.citation).second;
        return part.meaning + std::string(method) + (is_new ? " (" + part.citation + ")" : "") +
               (settings.empty() ? "" : " with " + series(settings));
    }

    ModelFacts facts_;
    std::set<std::string>& cited_;
};

}  // namespace

std::string in_words(std::string_view identity, std::set<std::string>& cited) {
    return Wording(identity, cited).whole();
}

}  // namespace foldspan::spec
