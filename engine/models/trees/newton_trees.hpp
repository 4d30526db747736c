#pragma once

#include "models/trees/losses.hpp"

#include <foldspan/trees.hpp>

namespace foldspan::models::trees {

/// Makes the next tree of one output, and moves the loss's scores by it.
using GrowTree = std::function<Tree(Index output, Random random)>;

/// Grows trees on a binned problem by Newton steps, the leaf that gains most first. It borrows its arguments, of which
/// `samples` has one for each training row.
GrowTree newton_grower(const TreeProblem& problem, const BoostOptions& options, std::span<TreeSample> samples,
                       Loss& loss);

}  // namespace foldspan::models::trees
