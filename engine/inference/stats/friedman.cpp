#include "inference/stats/friedman.hpp"

#include "inference/stats/basics.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/stats/ranks.hpp"
#include "metrics/catalogue.hpp"

#include <numbers>

namespace foldspan::inference {
namespace {

/// Integrates over the largest draw. The trapezoid rule is exact to rounding for so smooth a bell.
double normal_range_cdf(double range, double count) {
    constexpr double step = 0.05;
    constexpr int steps = 200;
    double sum = 0;
    for (int i = -steps; i <= steps; ++i) {
        const double z = step * i;
        sum += std::exp(-z * z / 2) * std::pow(normal_cdf(z) - normal_cdf(z - range), count - 1);
    }
    return count * sum * step / std::sqrt(2 * std::numbers::pi);
}

}  // namespace

double normal_range_quantile(double p, std::size_t count) {
    double low = 0;
    double high = 20;
    while (high - low > 1e-13) {
        const double middle = (low + high) / 2;
        (normal_range_cdf(middle, static_cast<double>(count)) < p ? low : high) = middle;
    }
    return high;
}

void rank_across(Across& across, double level) {
    const auto models = static_cast<double>(across.models.size());
    const auto data_sets = static_cast<double>(across.scores.size());
    const double middle = (models + 1) / 2;
    std::vector<double> rank_sums(across.models.size());
    double within = 0;
    for (const std::vector<double>& scores : across.scores) {
        std::vector<double> badness;
        std::vector<double> slacks;
        for (const double score : scores) {
            badness.push_back(-metrics::goodness(score, across.better));
            slacks.push_back(rounding_slack(score));
        }
        const std::vector<double> ranks = midranks(badness, slacks);
        for (std::size_t model = 0; model < ranks.size(); ++model) {
            rank_sums[model] += ranks[model];
            within += (ranks[model] - middle) * (ranks[model] - middle);
        }
    }
    double between = 0;
    across.mean_ranks.clear();
    for (const double sum : rank_sums) {
        between += (sum - data_sets * middle) * (sum - data_sets * middle);
        across.mean_ranks.push_back(sum / data_sets);
    }
    across.friedman_statistic = within > 0 ? (models - 1) * between / within : 0;
    across.friedman_p = between > 0 ? chi_square_tail(across.friedman_statistic, models - 1) : 1;
    across.critical_difference =
        normal_range_quantile(level, across.models.size()) * std::sqrt(models * (models + 1) / (12 * data_sets));
}

}  // namespace foldspan::inference
