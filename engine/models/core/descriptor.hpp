#pragma once

#include "models/core/fitted.hpp"

#include <foldspan/spec.hpp>

namespace foldspan::models {

struct Descriptor;

/// What a saved model or step has to fit, and the way to load its children.
struct Loading {
    std::span<const Descriptor> descriptors;
    std::size_t columns = 0;  ///< Of its input.
    std::size_t outputs = 0;  ///< The columns that a model writes.
    CpuLevel cpu = default_cpu_level();
    std::span<const Loader> loaders{};  ///< For callers' own models.

    /// These throw Error for an operator that is unknown, newer or damaged.
    [[nodiscard]] std::unique_ptr<Fitted> model(const Operator& saved) const;
    [[nodiscard]] std::unique_ptr<FittedStep> step(const Operator& saved) const;
};

/// What specs, the help, reports and loading know about a model or a step. Each stands beside its code, and is listed
/// in spec/built_in.cpp. The report's phrases for parameters are in spec/wording.cpp.
struct Descriptor {
    std::string name;
    std::string meaning{};    ///< Continues "<name> is ".
    std::string citation{};   ///< As in "Wold et al., 2001".
    std::string reference{};  ///< The full entry for that citation.
    std::vector<Parameter> parameters{};

    /// With one of these two, a spec may use the name.
    std::function<Model(const Arguments&)> make_model{};
    std::function<Step(const Arguments&)> make_step{};
    std::unique_ptr<Fitted> (*load_model)(const Operator&, const Loading&) = nullptr;
    std::unique_ptr<FittedStep> (*load_step)(const Operator&, const Loading&) = nullptr;
    std::uint32_t version = 1;  ///< The newest of its operators that it loads.

    /// Sets of parameters that stand in for one another: at most one may be given, and without one the first has its
    /// default.
    std::vector<std::vector<std::string>> alternatives{};
    /// Parameters that an identity leaves out at their default. One that is added to a released model must be listed.
    std::vector<std::string> named_only_if_set{};
    /// For a setting such as "kernel=linear", the parameters that it leaves without a meaning.
    std::map<std::string, std::vector<std::string>> unused_with{};
    /// Parameters whose 0 stands for the usual choice, so that a methods paragraph need not mention it.
    std::vector<std::string> usual_at_zero{};
    /// For a step whose output, with this parameter at k, is the first k columns of its output at any larger value.
    /// Tuning then fits the step once.
    std::string nested_in{};
    /// For a model whose `probability` flag asks for a softmax around the whole pipeline.
    bool offers_softmax = false;
    /// For a model that is meant to predict the same for every row.
    bool ignores_features = false;
    /// Which of the models that tie is named as the simplest: 0 for a constant, 1 if linear, 2 for any other.
    int flexibility = 1;
};

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

inline Parameter flag_parameter(std::string name) { return {std::move(name), Parameter::Kind::flag, "false"}; }

/// The first word is the default.
inline Parameter word_parameter(std::string name, std::vector<std::string> words) {
    return {.name = std::move(name),
            .kind = Parameter::Kind::word,
            .default_value = words.front(),
            .words = std::move(words)};
}

/// A whole number from 1.
inline Parameter count_parameter(std::string name, std::string default_value, double most = unbounded) {
    return {std::move(name), Parameter::Kind::count, std::move(default_value), 1, most};
}

}  // namespace foldspan::models
