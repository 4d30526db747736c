#pragma once

#include "models/core/parameters.hpp"

#include <foldspan/tuning.hpp>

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

}  // namespace foldspan::spec
