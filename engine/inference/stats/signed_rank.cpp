#include "inference/stats/signed_rank.hpp"

#include "inference/stats/ranks.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <vector>

namespace foldspan::inference {
namespace {

constexpr std::size_t most_exact = 50;

/// Counts the sign patterns whose rank sum is at most `smaller`. Midranks are doubled to be whole.
double exact_p(const std::vector<double>& ranks, double smaller) {
    std::vector<double> patterns(static_cast<std::size_t>(std::lround(2 * smaller)) + 1);
    patterns[0] = 1;
    for (const double rank : ranks) {
        const auto step = static_cast<std::size_t>(std::lround(2 * rank));
        for (std::size_t sum = patterns.size(); sum-- > step;) {
            patterns[sum] += patterns[sum - step];
        }
    }
    return std::ldexp(std::accumulate(patterns.begin(), patterns.end(), 0.0), 1 - static_cast<int>(ranks.size()));
}

double normal_p(const std::vector<double>& ranks, double smaller) {
    const double mean = std::accumulate(ranks.begin(), ranks.end(), 0.0) / 2;
    const double variance = std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), 0.0) / 4;
    return std::erfc((mean - smaller) / std::sqrt(variance) / std::numbers::sqrt2);
}

}  // namespace

double signed_rank_p(std::span<const double> a, std::span<const double> b) {
    // Where a and b are themselves differences, only their largest tells what is rounding.
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        largest = std::isfinite(a[i] - b[i]) ? std::max(largest, std::abs(a[i] - b[i])) : largest;
    }
    std::vector<double> sizes;
    std::vector<double> slacks;
    std::vector<bool> positive;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double size = std::abs(a[i] - b[i]);
        const double slack = std::max(rounding_slack(std::max(std::abs(a[i]), std::abs(b[i]))),
                                      largest * std::numeric_limits<double>::epsilon());
        if (size > slack) {
            sizes.push_back(size);
            slacks.push_back(slack);
            positive.push_back(a[i] > b[i]);
        }
    }
    if (sizes.empty()) {
        return 1;
    }
    const std::vector<double> ranks = midranks(sizes, slacks);
    double above = 0;
    double below = 0;
    for (std::size_t i = 0; i < ranks.size(); ++i) {
        (positive[i] ? above : below) += ranks[i];
    }
    const double smaller = std::min(above, below);
    return std::min(1.0, ranks.size() <= most_exact ? exact_p(ranks, smaller) : normal_p(ranks, smaller));
}

}  // namespace foldspan::inference
