#pragma once

#include "spec/entry.hpp"
#include "spec/syntax.hpp"

namespace foldspan::spec {

/// The model that `stages` describe: one pipeline, or where a parameter has several values, a tuned grid of them.
Model build_model(const std::vector<StageText>& stages, std::span<const std::shared_ptr<const RegistryEntry>> entries,
                  const TuningOptions& tuning);

}  // namespace foldspan::spec
