#pragma once

#include "models/linear/fast_path.hpp"
#include "models/linear/moments.hpp"

namespace foldspan::models::linear {

/// A PLS model as vectors over the rows, which is all that the kernel path has of it.
struct DualPls {
    const Fit* fit = nullptr;
    const double* factors = nullptr;  ///< Of the columns, if they are scaled.
    /// Two for each component, over all rows: the mix of them that is its weight, then its weighted scores of unit
    /// length.
    std::vector<std::vector<double>> mixes{};
    std::vector<std::vector<double>> target_loadings{};
};

/// Takes each model back to the columns, all in one pass over the features, and explains its fit.
void explain_together(std::span<const DualPls> models, const CentredFeatures& features);

}  // namespace foldspan::models::linear
