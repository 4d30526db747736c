#pragma once

#include "kernels/dense.hpp"

#include <functional>

namespace foldspan::kernels {

/// These treat the first `cols` entries of every row as one vector, and by default all of them.
double dot(const Algebra& algebra, const Dense& a, const Dense& b, std::size_t cols = SIZE_MAX);
void add(const Algebra& algebra, Dense& out, double factor, const Dense& values, std::size_t cols = SIZE_MAX);

/// The product of a positive semi-definite matrix with such a vector.
using LinearMap = std::function<Dense(const Dense&)>;

struct Descent {
    Dense step;
    std::size_t iterations = 0;
    bool has_converged = false;
};

/// The step to the minimum of a quadratic with this Hessian and gradient, by conjugate gradients. It ends once the
/// square of the preconditioned gradient has fallen to the share `accuracy`.
Descent descend(const Algebra& algebra, const LinearMap& hessian, const LinearMap& preconditioner, Dense gradient,
                double accuracy, std::size_t most_iterations);

}  // namespace foldspan::kernels
