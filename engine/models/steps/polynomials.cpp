#include "models/steps/polynomials.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::models {

Matrix gram_polynomials(std::size_t points, std::size_t order, std::size_t deriv, const Matrix& lower) {
    const auto window = static_cast<double>(points);
    const auto link = [window](std::size_t degree) {
        const auto k = static_cast<double>(degree);
        return k / 2 * std::sqrt((window * window - k * k) / (4 * k * k - 1));
    };
    Matrix values(order + 1, points);
    std::ranges::fill(values[0], deriv == 0 ? 1 / std::sqrt(window) : 0);
    for (std::size_t k = 0; k < order; ++k) {
        for (std::size_t point = 0; point < points; ++point) {
            double next = (static_cast<double>(point) - (window - 1) / 2) * values[k][point];
            next += deriv > 0 ? static_cast<double>(deriv) * lower[k][point] : 0;
            next -= k > 0 ? link(k) * values[k - 1][point] : 0;
            values[k + 1][point] = next / link(k + 1);
        }
    }
    return values;
}

}  // namespace foldspan::models
