#include "inference/stats/binomial.hpp"

#include "inference/stats/distributions.hpp"

#include <algorithm>
#include <cmath>

namespace foldspan::inference {

Interval wald_interval(double share, double trials, double level) {
    const double reach = normal_quantile(upper_end(level)) * std::sqrt(share * (1 - share) / trials);
    return {std::max(share - reach, 0.0), std::min(share + reach, 1.0)};
}

Interval clopper_pearson_interval(double share, double trials, double level) {
    const double hits = std::round(share * trials);
    return {hits == 0 ? 0 : beta_quantile(1 - upper_end(level), hits, trials - hits + 1),
            hits == trials ? 1 : beta_quantile(upper_end(level), hits + 1, trials - hits)};
}

double mcnemar_exact_p(const Disagreements& counts) {
    const auto [fewer, more] = std::minmax(counts.only_a, counts.only_b);
    return fewer == more ? 1 : std::min(1.0, 2 * beta_cdf(0.5, more, fewer + 1));
}

double mcnemar_chi_square_p(const Disagreements& counts) {
    const double excess = std::abs(counts.only_a - counts.only_b) - 1;
    return excess <= 0 ? 1 : chi_square_tail(excess * excess / (counts.only_a + counts.only_b), 1);
}

Interval paired_share_interval(const Disagreements& counts, double level) {
    const double rows = counts.rows + 2;
    const double lead = counts.only_a - counts.only_b;
    const double reach =
        normal_quantile(upper_end(level)) * std::sqrt(counts.only_a + counts.only_b + 1 - lead * lead / rows);
    return {std::max((lead - reach) / rows, -1.0), std::min((lead + reach) / rows, 1.0)};
}

}  // namespace foldspan::inference
