#include "inference/stats/friedman.hpp"

#include "inference/stats/basics.hpp"
#include "inference/stats/distributions.hpp"
#include "inference/stats/ranks.hpp"
#include "metrics/catalogue.hpp"
#include "resample/shuffle.hpp"

#include <cmath>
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

using Ranks = std::vector<std::vector<double>>;

/// From here on the chi-square distribution is close enough.
constexpr std::size_t many_data_sets = 10;
constexpr double most_arrangements = 200'000;
constexpr std::size_t random_arrangements = 9999;

/// The sum of the models' squared rank sums, which orders arrangements as Friedman's statistic does. Ranks are halves
/// of whole numbers, so it is exact.
double concordance(const Ranks& ranks) {
    double squares = 0;
    for (std::size_t model = 0; model < ranks.front().size(); ++model) {
        double sum = 0;
        for (const std::vector<double>& row : ranks) {
            sum += row[model];
        }
        squares += sum * sum;
    }
    return squares;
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
    double as_large = 1;
    for (std::size_t i = 0; i < random_arrangements; ++i) {
        for (std::vector<double>& row : ranks) {
            resample::shuffle(std::span(row), random);
        }
        as_large += concordance(ranks) >= observed ? 1 : 0;
    }
    return as_large / (random_arrangements + 1);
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
    Ranks all_ranks;
    double within = 0;
    for (const std::vector<double>& scores : across.scores) {
        std::vector<double> badness;
        std::vector<double> slacks;
        for (const double score : scores) {
            badness.push_back(-metrics::goodness(score, across.better));
            slacks.push_back(rounding_slack(score));
        }
        const std::vector<double>& ranks = all_ranks.emplace_back(midranks(badness, slacks));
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

}  // namespace foldspan::inference
