#pragma once

#include "models/linear/fast_path.hpp"

namespace foldspan::models::linear {

/// Wide ridge after `scale` or `pareto`, by conjugate gradients on each split's own dual system. `inverse` is the
/// corrected one for this candidate, of the rows as scaled on all of them. It only speeds the way to the solution.
/// A fit that does not converge is left unserved.
void serve_by_gradients(const SharedDesign& design, const Dense& inverse, std::size_t candidate, std::span<Fit> fits);

}  // namespace foldspan::models::linear
