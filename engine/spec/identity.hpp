#pragma once

#include <foldspan/tuning.hpp>
#include "models/core/descriptor.hpp"

// Journals and results hold a model's identity, which is its tree written out. This is the way back.
namespace foldspan::spec {

/// A tree that is written as `identity`. What does not follow the syntax, as a caller's may not, stays one bare node.
SpecTree read_identity(std::string_view identity);

/// Whether any part comes from a plug-in, whose identity ends in the checksum of its library.
bool has_checksum(const SpecTree& tree);

/// What reports and warnings need to know about a model.
struct ModelFacts {
    SpecTree tree;                                   ///< Without the settings that are off.
    std::vector<std::string> names{};                ///< Of all nodes.
    std::vector<const models::Descriptor*> parts{};  ///< Those that are built in.
    bool has_steps = false;
    TuningOptions tuning{};
    bool ignores_features = false;

    /// Whether a model's name begins as a spec of it would, and so says nothing that the identity does not.
    [[nodiscard]] bool is_spelled_by(std::string_view name) const;
};

ModelFacts facts_of(std::string_view identity);

}  // namespace foldspan::spec
