#pragma once

#include "models/core/parameters.hpp"
#include "spec/syntax.hpp"

namespace foldspan {

/// A name that specs may use, for a model or for a step.
struct RegistryEntry : models::Descriptor {
    /// Empty if built in. Otherwise it enters the identity of every model that uses the entry.
    std::string origin{};
};

}  // namespace foldspan

namespace foldspan::spec {

/// Appends an entry, which replaces a built-in one of its name. Throws Error if the name is
/// taken, or if the entry cannot be used.
void add_entry(std::vector<std::shared_ptr<const RegistryEntry>>& entries, RegistryEntry entry);

/// The model that `stages` describe: one pipeline, or where a parameter has several values, a tuned grid of them.
Model build_model(const std::vector<StageText>& stages, std::span<const std::shared_ptr<const RegistryEntry>> entries,
                  const TuningOptions& tuning);

}  // namespace foldspan::spec
