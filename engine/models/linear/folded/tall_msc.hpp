#pragma once

#include "models/linear/cross_products.hpp"

namespace foldspan::models::linear {

/// The gains change every row, so each split needs a new X'X. It is summed straight from the shared rests.
void serve_tall_after_msc(const Problem& problem, const SharedProducts& shared, std::span<Fit> fits);

}  // namespace foldspan::models::linear
