#include "inference/methods.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/summary/summary.hpp"

#include <algorithm>
#include <cmath>

// When more repeats, replicates or permutations would change nothing that is reported.

namespace foldspan::inference {
namespace {

/// An error that is undefined, as for a model without scores, cannot be shrunk.
bool is_small(double error, double low, double high) { return !(error > (high - low) / 2 / 20); }

/// The standard error of a percentile is half the distance between those one binomial deviation to either side.
bool has_steady_ends(const MetricResult& score, double level) {
    const std::vector<double> sorted = sorted_numbers(score.per_split);
    const double tail = 1 - upper_end(level);
    const double step = std::sqrt(tail * (1 - tail) / static_cast<double>(sorted.size()));
    const auto is_steady = [&](double p) {
        const double error = (sorted_quantile(sorted, p + step) - sorted_quantile(sorted, p - step)) / 2;
        return is_small(error, score.low, score.high);
    };
    return sorted.empty() || (2 * step < tail && is_steady(tail) && is_steady(1 - tail));
}

}  // namespace

bool has_enough_repeats(const Result& result) {
    if (result.problems) {
        return std::ranges::all_of(result.results, has_enough_repeats);
    }
    const std::string& metric = result.statistics.metric;
    const auto is_steady = [&](const ModelResult& model) {
        const MetricResult& score = model.metric(metric);
        const bool reads_tails = method_of(score.method) == Method::percentile || result.plan.kind == PlanKind::test;
        // A model that lacks the added folds gets its interval once the plan is long enough.
        return (std::isnan(score.estimate) || method_of(score.method) != Method::none) &&
               is_small(score.monte_carlo_error, score.low, score.high) &&
               (!reads_tails || has_steady_ends(score, result.statistics.level));
    };
    const ModelResult& leader = leading_model(result);
    // Nearly identical models differ by next to nothing, with an interval to match. A tenth of a score's is as fine as
    // matters.
    const MetricResult& best = leader.metric(metric);
    return std::ranges::all_of(result.models, is_steady) &&
           std::ranges::all_of(result.comparisons, [&](const Comparison& pair) {
               return (pair.a != leader.name && pair.b != leader.name) ||
                      is_small(pair.monte_carlo_error, pair.low, pair.high) ||
                      is_small(10 * pair.monte_carlo_error, best.low, best.high);
           });
}

bool has_enough_permutations(const Result& result) {
    // Besag and Clifford stop at so many permutations that score as well. More would only refine a p that cannot pass.
    constexpr double as_good = 10;
    constexpr double usual = 1000;
    const double alpha = 1 - result.statistics.level;
    return std::ranges::all_of(result.results, has_enough_permutations) &&
           std::ranges::all_of(result.models, [&](const ModelResult& model) {
               const PermutationTest& test = model.permutation.value();
               const auto draws = static_cast<double>(test.scores.size() + 1);
               return std::isnan(test.p) || (test.p * draws > as_good + 0.5 && test.p >= std::min(2 * alpha, 1.0)) ||
                      (draws >= usual && alpha * draws > as_good - 0.5);
           });
}

}  // namespace foldspan::inference
