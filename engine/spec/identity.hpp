#pragma once

#include "models/core/parameters.hpp"

#include <foldspan/tuning.hpp>

#include <optional>
#include <set>
#include <string>

// Journals and results hold a model's identity, which is its tree written out. This is the way back.
namespace foldspan::spec {

/// A tree that is written as `identity`. What does not follow the syntax, as a caller's may not, stays one bare node.
SpecTree read_identity(std::string_view identity);

/// What reports and warnings need to know about a model.
struct ModelFacts {
    SpecTree tree;
    std::vector<std::string> names{};                ///< Of all nodes.
    std::vector<const models::Descriptor*> parts{};  ///< Those that are known to be built in.
    bool has_steps = false;
    TuningOptions tuning{};
    std::string aim{};  ///< What it is tuned for, if not for the main metric.
    bool ignores_features = false;
    /// Whether the identity ends in the checksum of a caller's parts. Any of its models and steps may then be the
    /// caller's, whatever they are called.
    bool has_callers_parts = false;

    /// Whether a model's name begins as a spec of it would, and so says nothing that the identity does not.
    [[nodiscard]] bool is_spelled_by(std::string_view name) const;
};

ModelFacts facts_of(SpecTree tree);

/// The tree of a tuned model, which now names the metric that it is tuned for.
SpecTree aimed_at(const SpecTree& tree, const std::string& metric);

/// How much there is to a built-in model.
struct Complexity {
    int flexibility = 0;
    std::size_t steps = 0;
    bool is_tuned = false;
    std::string family{};            ///< The model's name, with the names of its settings.
    std::vector<double> settings{};  ///< Lower is simpler. They can be compared only within a family.

    /// By each member in turn.
    [[nodiscard]] bool is_below(const Complexity& other) const;
};

/// Empty if the model has a caller's parts.
std::optional<Complexity> complexity_of(const ModelFacts& facts);

/// A model as a paper would describe it, to follow "The model was". `cited` gathers the works that have been cited, so
/// that each is cited once. A caller's own parts keep their names.
std::string in_words(const ModelFacts& facts, std::set<std::string>& cited);

/// Whether tuning tried more values of the model's parameter than its identity lists.
bool went_past_grid(const ModelFacts& facts, const std::string& parameter, std::size_t tried);

}  // namespace foldspan::spec
