#pragma once

#include "models/core/built_in_step.hpp"

#include <foldspan/model.hpp>

namespace foldspan::models {

/// A row for each of up to `components` leading principal components. Equal rows have none, and get one row of zeros.
Matrix principal_loadings(std::size_t components, const Training& training, const ColumnMoments& moments,
                          const Context& context);

/// The leading principal components of some rows, whatever the centre of their selection.
Matrix principal_loadings(std::size_t components, const Algebra& algebra, Selection rows, std::span<const Index> counts,
                          const ColumnMoments& moments);

/// What gives a direction unit length and a positive largest entry, as in scikit-learn. Of entries that differ only by
/// rounding, the first counts as the largest.
double loading_factor(const Algebra& algebra, std::span<const double> direction);

/// `loadings` has a row for each component.
std::unique_ptr<FittedStep> fitted_pca(std::vector<double> means, Matrix loadings, CpuLevel cpu);

/// See StepTraits::share.
std::unique_ptr<SharedStep> share_pca(const Preparation& preparation, std::size_t components);

}  // namespace foldspan::models
