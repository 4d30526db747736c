#include "inference/stats/rank_tests.hpp"

#include "base/matrix.hpp"
#include "inference/stats/basics.hpp"
#include "inference/stats/distributions.hpp"
#include "kernels/sorting.hpp"
#include "metrics/score_cube.hpp"
#include "metrics/scorer.hpp"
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

/// A row's influence is its placement among the other class, less the area, over its own class's size.
double fill_roc(std::span<Tie> ties) {
    const auto [negatives, positives] = ties.back().so_far;
    double area = 0;
    for (Tie& tie : ties) {
        tie.influence = {(tie.so_far[1] - tie.rows[1] / 2) / positives,
                         1 - (tie.so_far[0] - tie.rows[0] / 2) / negatives};
        area += tie.rows[1] * tie.influence[1];
    }
    area /= positives;
    for (Tie& tie : ties) {
        tie.influence = {(tie.influence[0] - area) / negatives, (tie.influence[1] - area) / positives};
    }
    return area;
}

/// A row moves the precision at each positive row that scores no higher; a positive one also adds its own.
double fill_precision(std::span<Tie> ties) {
    const double positives = ties.back().so_far[1];
    const auto passed = [](const Tie& tie) { return std::max(tie.so_far[0] + tie.so_far[1], 1.0); };
    double area = sum_over(ties, [&](const Tie& tie) { return tie.rows[1] * tie.so_far[1] / passed(tie); });
    area /= positives;
    double lowered = 0;
    double raised = 0;
    for (std::size_t i = ties.size(); i-- > 0;) {
        Tie& tie = ties[i];
        const double precision = tie.so_far[1] / passed(tie);
        lowered += tie.rows[1] * precision / passed(tie);
        raised += tie.rows[1] * (1 - precision) / passed(tie);
        tie.influence = {-lowered / positives, (raised + precision - area) / positives};
    }
    return area;
}

/// For each score, how many of `rising`, which is not empty, are no greater. The searches halve their ranges in step,
/// without a branch, so that none waits for another.
std::vector<Index> counts_up_to(std::span<const double> rising, std::span<const double> scores) {
    std::vector<Index> counts(scores.size());
    const auto advance = [&](Index step) {
        for (std::size_t i = 0; i < scores.size(); ++i) {
            counts[i] += static_cast<Index>(rising[counts[i] + step - 1] <= scores[i]) * step;
        }
    };
    for (auto size = static_cast<Index>(rising.size()); size > 1; size -= size / 2) {
        advance(size / 2);
    }
    advance(1);
    return counts;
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

Ties ties_of(std::span<const double> truth, std::size_t label, std::span<const double> scores) {
    const auto side = [&](Index row) { return truth[row] == static_cast<double>(label) ? 1U : 0U; };
    std::vector<double> levels = gather(scores, indices_where(scores.size(), side));
    if (levels.empty() || levels.size() == scores.size()) {
        return {};
    }
    kernels::sort(levels);
    sort_distinct(levels);
    std::vector<Tie> ties(2 * levels.size() + 1);
    std::vector<Index> places = counts_up_to(levels, scores);
    for (Index row = 0; row < scores.size(); ++row) {
        const Index reached = places[row];
        const bool is_level = levels[std::max<Index>(reached, 1) - 1] == scores[row];
        const Index tie = 2 * (static_cast<Index>(levels.size()) - reached) + (is_level ? 1 : 0);
        ++ties[tie].rows[side(row)];
        places[row] = 2 * tie + side(row);
    }
    std::array<double, 2> so_far{};
    for (Tie& tie : ties) {
        so_far = tie.so_far = {so_far[0] + tie.rows[0], so_far[1] + tie.rows[1]};
    }
    return {std::move(ties), std::move(places)};
}

Ties ties_of(const Scored& scored, std::size_t label) {
    const auto score = [&](std::size_t row) { return scored.outputs[row][label]; };
    return ties_of(scored.truth, label, mapped(scored.truth.size(), score));
}

RankingInfluence ranking_influence(const Scored& scored, metrics::MetricId id) {
    RankingInfluence found{0, std::vector<double>(scored.truth.size())};
    double defined = 0;
    for (const std::size_t label : metrics::ranked_classes(scored.classes, scored.positive)) {
        auto [ties, places] = ties_of(scored, label);
        if (ties.empty()) {
            continue;
        }
        found.area += id == metrics::MetricId::auc ? fill_roc(ties) : fill_precision(ties);
        for (std::size_t row = 0; row < places.size(); ++row) {
            found.rows[row] += ties[places[row] / 2].influence[places[row] % 2];
        }
        ++defined;
    }
    found.area /= defined;
    for (double& influence : found.rows) {
        influence /= defined;
    }
    return found;
}

double delong_variance(const Scored& scored, const std::optional<Scored>& other) {
    std::vector<double> rows = ranking_influence(scored, metrics::MetricId::auc).rows;
    if (other) {
        std::ranges::transform(rows, ranking_influence(*other, metrics::MetricId::auc).rows, rows.begin(),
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
