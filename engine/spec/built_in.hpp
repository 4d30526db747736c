#pragma once

#include "models/core/parameters.hpp"

namespace foldspan::spec {

/// Every built-in step, model and wrapper.
std::span<const models::Descriptor> built_ins();

/// A model from what models::save() gave, for rows of `columns` features and `outputs` outputs. Throws Error if it is
/// damaged, is of a newer release, or has another shape.
std::unique_ptr<Fitted> load_model(const models::Operator& saved, std::size_t columns, std::size_t outputs,
                                   CpuLevel cpu, std::span<const Loader> loaders = {});

}  // namespace foldspan::spec
