#include "kernels/gradients.hpp"

#include <cmath>

namespace foldspan::kernels {

double dot(const Algebra& algebra, const Dense& a, const Dense& b, std::size_t cols) {
    return sum_over(a.rows(), [&](std::size_t row) { return algebra.dot(a[row], b[row], std::min(cols, a.cols())); });
}

void add(const Algebra& algebra, Dense& out, double factor, const Dense& values, std::size_t cols) {
    for (std::size_t row = 0; row < out.rows(); ++row) {
        algebra.add_scaled(out[row], factor, values[row], std::min(cols, values.cols()));
    }
}

Descent descend(const Algebra& algebra, const LinearMap& hessian, const LinearMap& preconditioner, Dense gradient,
                double accuracy, std::size_t most_iterations) {
    Descent found{Dense(gradient.rows(), gradient.cols())};
    Dense search = preconditioner(gradient);
    double size = dot(algebra, gradient, search);
    const double enough = accuracy * size;
    for (; size > enough && found.iterations < most_iterations; ++found.iterations) {
        const Dense image = hessian(search);
        const double curvature = dot(algebra, search, image);
        if (!(curvature > 0)) {
            break;
        }
        add(algebra, found.step, -size / curvature, search);
        add(algebra, gradient, -size / curvature, image);
        Dense next = preconditioner(gradient);
        const double next_size = dot(algebra, gradient, next);
        add(algebra, next, next_size / size, search);
        search = std::move(next);
        size = next_size;
    }
    found.has_converged = std::abs(size) <= enough;
    return found;
}

}  // namespace foldspan::kernels
