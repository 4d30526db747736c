#include "base/matrix.hpp"
#include "inference/stats/distributions.hpp"
#include "metrics/ranking.hpp"
#include "metrics/score_cube.hpp"
#include "resample/random.hpp"

#include <cmath>
#include <numbers>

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

using Ranks = std::vector<std::vector<double>>;

/// From here on the chi-square distribution is close enough.
constexpr std::size_t many_data_sets = 10;
constexpr double most_arrangements = 200'000;
constexpr std::size_t random_arrangements = 9999;

/// The sum of the models' squared rank sums, which orders arrangements as Friedman's statistic does. Ranks are halves
/// of whole numbers, so it is exact.
double concordance(const Ranks& ranks) {
    return sum_over(ranks.front().size(), [&](std::size_t model) {
        const double sum = sum_over(ranks, [&](const std::vector<double>& row) { return row[model]; });
        return sum * sum;
    });
}

/// Goes through every arrangement of each data set's ranks but the first's, which only names the models.
double exact_p(Ranks ranks) {
    const double observed = concordance(ranks);
    const std::span<std::vector<double>> moving = std::span(ranks).subspan(1);
    std::ranges::for_each(moving, std::ranges::sort);
    double all = 0;
    double as_large = 0;
    // Like an odometer: a row that wraps round moves the next one on.
    const auto advance = [](std::vector<double>& row) { return std::ranges::next_permutation(row).found; };
    do {
        ++all;
        as_large += concordance(ranks) >= observed ? 1 : 0;
    } while (std::ranges::find_if(moving, advance) != moving.end());
    return as_large / all;
}

double sampled_p(Ranks ranks) {
    const double observed = concordance(ranks);
    Random random(0, "Friedman's test");
    const std::vector<double> shuffled = mapped(random_arrangements, [&](std::size_t /*arrangement*/) {
        for (std::vector<double>& row : ranks) {
            resample::shuffle(std::span(row), random);
        }
        return concordance(ranks);
    });
    return permutation_p(observed, shuffled, Better::higher);
}

}  // namespace

double signed_rank_p(std::span<const double> a, std::span<const double> b) {
    // Where a and b are themselves differences, only their largest tells what is rounding.
    const double largest =
        most_of(a.size(), [&](std::size_t i) { return std::isfinite(a[i] - b[i]) ? std::abs(a[i] - b[i]) : 0; });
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
    const double above = sum_over(ranks.size(), [&](std::size_t i) { return positive[i] ? ranks[i] : 0; });
    const double smaller = std::min(above, sum_over(ranks, std::identity()) - above);
    return std::min(1.0, ranks.size() <= most_exact ? exact_p(ranks, smaller) : normal_p(ranks, smaller));
}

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
    std::vector<double> rank_sums(across.models.size());
    Ranks all_ranks;
    double within = 0;
    for (const std::vector<double>& scores : across.scores) {
        const auto badness = mapped(scores, [&](double score) { return -metrics::goodness(score, across.better); });
        const std::vector<double>& ranks = all_ranks.emplace_back(midranks(badness, mapped(scores, rounding_slack)));
        std::ranges::transform(rank_sums, ranks, rank_sums.begin(), std::plus());
        within += metrics::moments_of(ranks).squares;
    }
    const double between = metrics::moments_of(rank_sums).squares;
    across.mean_ranks = mapped(rank_sums, [&](double sum) { return sum / data_sets; });
    across.friedman_statistic = within > 0 ? (models - 1) * between / within : 0;
    if (all_ranks.size() >= many_data_sets) {
        across.friedman_method = "chi-square";
        across.friedman_p = between > 0 ? chi_square_tail(across.friedman_statistic, models - 1) : 1;
    } else if (std::pow(std::tgamma(models + 1), data_sets - 1) <= most_arrangements) {
        across.friedman_method = "exact";
        across.friedman_p = exact_p(std::move(all_ranks));
    } else {
        across.friedman_method = "permutation";
        across.friedman_p = sampled_p(std::move(all_ranks));
    }
    across.critical_difference =
        normal_range_quantile(level, across.models.size()) * std::sqrt(models * (models + 1) / (12 * data_sets));
}

double delong_variance(const Scored& scored, const std::optional<Scored>& other) {
    std::vector<double> rows = metrics::ranking_influence(metrics::MetricId::auc, scored).rows;
    if (other) {
        std::ranges::transform(rows, metrics::ranking_influence(metrics::MetricId::auc, *other).rows, rows.begin(),
                               std::minus());
    }
    return sum_over(scored.classes, [&](std::size_t label) {
        const auto is_inside = [&](Index row) { return scored.truth[row] == static_cast<double>(label); };
        const kernels::Moments inside =
            metrics::moments_of(gather<double>(rows, indices_where(rows.size(), is_inside)));
        return inside.count * metrics::variance_of(inside);
    });
}

}  // namespace foldspan::inference
