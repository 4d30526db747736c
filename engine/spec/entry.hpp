#pragma once

#include <foldspan/spec.hpp>

namespace foldspan {

/// A name that specs may use, for a model or for a step.
struct RegistryEntry {
    std::string name;
    std::vector<Parameter> parameters{};
    std::function<Model(const Arguments&)> make_model{};
    std::function<Step(const Arguments&)> make_step{};

    /// Parameters that stand in for one another: at most one may be given, and without one the first has its default.
    std::vector<std::string> alternatives{};
    /// For a step whose output, with this parameter at k, is the first k columns of its output at any larger value.
    /// Tuning then fits the step once.
    std::string nested_in{};
    /// For a model whose `probability` flag asks for a softmax around the whole pipeline.
    bool offers_softmax = false;
    /// Empty if built in. Otherwise it enters the identity of every model that uses the entry.
    std::string origin{};
};

namespace spec {
std::vector<RegistryEntry> built_in_entries();
}  // namespace spec

}  // namespace foldspan
