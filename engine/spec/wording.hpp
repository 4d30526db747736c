#pragma once

#include "spec/identity.hpp"

#include <optional>
#include <set>
#include <string>

namespace foldspan::spec {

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
