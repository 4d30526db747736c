#include "inference/stats/delong.hpp"

#include "kernels/reducers.hpp"

#include <foldspan/result.hpp>

#include <algorithm>
#include <functional>

namespace foldspan::inference {
namespace {

/// The share of `others` that lies below each score, with ties counting half.
std::vector<double> shares_below(std::vector<double> scores, std::vector<double> others) {
    std::ranges::sort(others);
    for (double& score : scores) {
        const auto [first, end] = std::equal_range(others.begin(), others.end(), score);
        score = static_cast<double>((first - others.begin()) + (end - others.begin())) /
                (2 * static_cast<double>(others.size()));
    }
    return scores;
}

double variance_of_mean(const std::vector<double>& values) {
    const kernels::Moments moments =
        kernels::reducers_kernels(CpuLevel::baseline).moments(values.data(), values.size());
    return moments.count < 2 ? undefined : moments.squares / (moments.count - 1) / moments.count;
}

}  // namespace

Placements placements(const Scored& scored) {
    std::vector<double> positives;
    std::vector<double> negatives;
    for (std::size_t row = 0; row < scored.truth.size(); ++row) {
        (scored.truth[row] == static_cast<double>(scored.positive) ? positives : negatives)
            .push_back(scored.outputs[row][scored.positive]);
    }
    Placements rows{shares_below(positives, negatives), shares_below(negatives, positives)};
    std::ranges::transform(rows.negatives, rows.negatives.begin(), [](double share) { return 1 - share; });
    return rows;
}

Placements operator-(Placements a, const Placements& b) {
    std::ranges::transform(a.positives, b.positives, a.positives.begin(), std::minus());
    std::ranges::transform(a.negatives, b.negatives, a.negatives.begin(), std::minus());
    return a;
}

double delong_variance(const Placements& rows) {
    return variance_of_mean(rows.positives) + variance_of_mean(rows.negatives);
}

}  // namespace foldspan::inference
