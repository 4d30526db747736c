#pragma once

#include "models/core/fitted.hpp"

// A caller can reach a fit itself, through Learner::fit() or Transformer::fit(), and then give it any matrix.
namespace foldspan::models {

/// What these return throws Error unless it gets `columns` columns, and room for its output.
std::unique_ptr<Fitted> with_checked_shapes(std::unique_ptr<Fitted> model, std::size_t columns, std::size_t outputs);
std::unique_ptr<FittedStep> with_checked_shapes(std::unique_ptr<FittedStep> step, std::size_t columns);

}  // namespace foldspan::models
