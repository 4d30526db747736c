#pragma once

#include "models/core/descriptor.hpp"

namespace foldspan::spec {

/// Every built-in step, model and wrapper, in the order in which a methods paragraph explains them.
std::span<const models::Descriptor> built_ins();

/// Whether a caller may not register this name, because release 0.1 had it. Later built-in names give way instead.
bool is_reserved(std::string_view name);

/// A model from what models::save() gave, for rows of `columns` features and `outputs` outputs. Throws Error if it is
/// damaged, is of a newer release, or has another shape.
std::unique_ptr<Fitted> load_model(const models::Operator& saved, std::size_t columns, std::size_t outputs,
                                   CpuLevel cpu, std::span<const Loader> loaders = {});

}  // namespace foldspan::spec
