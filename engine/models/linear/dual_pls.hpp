#pragma once

#include "models/linear/fast_path.hpp"
#include "models/linear/moments.hpp"

namespace foldspan::models::linear {

/// A PLS model as vectors over the rows, which is all that the kernel path has of it.
struct DualPls {
    const Fit* fit = nullptr;
    const double* factors = nullptr;  ///< Of the columns, if they are scaled.
    /// Over all rows: the mix of them that is each component's weight, and then each one's weighted scores of unit
    /// length.
    /// With one target, the weights are its residuals, and the last residual stands in for all the scores.
    std::vector<std::vector<double>> weights{};
    std::vector<std::vector<double>> scores{};
    std::vector<std::vector<double>> target_loadings{};

    [[nodiscard]] std::size_t mixes() const { return weights.size() + scores.size(); }
};

/// Takes each model back to the columns, all in one pass over the features, and explains its fit.
void explain_together(std::span<const DualPls> models, const CentredFeatures& features);

}  // namespace foldspan::models::linear
