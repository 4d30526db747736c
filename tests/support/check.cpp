#include "support/check.hpp"

#include <foldspan/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace foldspan::test {

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

double difference(double a, double b) {
    if (a == b || (std::isnan(a) && std::isnan(b))) {
        return 0;
    }
    return std::isnan(a - b) ? std::numeric_limits<double>::infinity() : std::abs(a - b);
}

double max_difference(std::span<const double> a, std::span<const double> b) {
    if (a.size() != b.size()) {
        return std::numeric_limits<double>::infinity();
    }
    double worst = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        worst = std::max(worst, difference(a[i], b[i]));
    }
    return worst;
}

}  // namespace foldspan::test
