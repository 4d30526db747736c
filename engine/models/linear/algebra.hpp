#pragma once

#include "kernels/dense.hpp"

// The dense types that every linear solver works in.
namespace foldspan::models::linear {

using kernels::Algebra;
using kernels::Block;
using kernels::Dense;
using kernels::Selection;

}  // namespace foldspan::models::linear
