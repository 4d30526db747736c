#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace foldspan::inference {

/// How far rounding may have moved a score of this size.
inline double rounding_slack(double score) { return 1e-13 * std::abs(score); }

/// Ranks from 1, with ties sharing their mean. Two values tie if they are within the slack of either.
inline std::vector<double> midranks(std::span<const double> values, std::span<const double> slacks) {
    std::vector<std::size_t> order(values.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) { return values[a] < values[b]; });
    const auto tied = [&](std::size_t a, std::size_t b) {
        return values[b] - values[a] <= std::max(slacks[a], slacks[b]);
    };
    std::vector<double> ranks(values.size());
    for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
        end = first + 1;
        while (end < order.size() && tied(order[first], order[end])) {
            ++end;
        }
        for (std::size_t i = first; i < end; ++i) {
            ranks[order[i]] = static_cast<double>(first + end + 1) / 2;
        }
    }
    return ranks;
}

}  // namespace foldspan::inference
