#pragma once

#include "models/core/built_in_step.hpp"

namespace foldspan::models {

/// `loadings` has a row for each component.
std::unique_ptr<FittedStep> fitted_pca(std::vector<double> means, Matrix loadings, CpuLevel cpu);

/// See StepTraits::share.
std::unique_ptr<SharedStep> share_pca(const Preparation& preparation, std::size_t components);

}  // namespace foldspan::models
