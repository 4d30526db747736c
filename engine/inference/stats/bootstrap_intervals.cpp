#include "inference/stats/bootstrap_intervals.hpp"

#include "inference/stats/distributions.hpp"
#include "inference/stats/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace foldspan::inference {

Interval basic_interval(double estimate, std::vector<double> replicates, double level) {
    const Interval middle = percentile_interval(std::move(replicates), level);
    return {2 * estimate - middle.high, 2 * estimate - middle.low};
}

double acceleration(std::vector<double> jackknife) {
    std::erase_if(jackknife, [](double value) { return !std::isfinite(value); });
    const double mean =
        std::accumulate(jackknife.begin(), jackknife.end(), 0.0) / static_cast<double>(jackknife.size());
    double largest = 0;
    for (const double value : jackknife) {
        largest = std::max(largest, std::abs(mean - value));
    }
    if (largest == 0 || largest <= rounding_slack(mean)) {
        return 0;
    }
    double squares = 0;
    double cubes = 0;
    for (const double value : jackknife) {
        const double influence = (mean - value) / largest;  // Scaled, so that no unit overflows a cube.
        squares += influence * influence;
        cubes += influence * influence * influence;
    }
    return cubes / (6 * squares * std::sqrt(squares));
}

Interval bca_interval(double estimate, std::vector<double> replicates, double acceleration, double level) {
    std::erase_if(replicates, [](double value) { return std::isnan(value); });
    std::ranges::sort(replicates);
    const double slack = rounding_slack(estimate);
    const auto below = std::ranges::lower_bound(replicates, estimate - slack) - replicates.begin();
    const auto up_to = std::ranges::upper_bound(replicates, estimate + slack) - replicates.begin();
    if (up_to == 0 || below == std::ssize(replicates)) {
        return {};
    }
    const double bias =
        normal_quantile(static_cast<double>(below + up_to) / (2 * static_cast<double>(replicates.size())));
    const auto end_at = [&](double z) {
        const double stretch = 1 - acceleration * (bias + z);
        // Past its pole the formula would jump to the other tail.
        const double share = stretch > 0 ? normal_cdf(bias + (bias + z) / stretch) : static_cast<double>(bias + z > 0);
        return sorted_quantile(replicates, share);
    };
    const double z = normal_quantile(upper_end(level));
    return {end_at(-z), end_at(z)};
}

}  // namespace foldspan::inference
