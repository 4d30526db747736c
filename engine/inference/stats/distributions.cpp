#include "inference/stats/distributions.hpp"

#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <numbers>

namespace foldspan::inference {
namespace {

namespace policies = boost::math::policies;

// Long doubles differ between platforms, and are slow.
using Quiet = policies::policy<policies::domain_error<policies::ignore_error>,
                               policies::overflow_error<policies::ignore_error>, policies::promote_double<false>>;
using Student = boost::math::students_t_distribution<double, Quiet>;

}  // namespace

double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

double normal_quantile(double p) {
    return std::isnan(p) ? p : -std::numbers::sqrt2 * boost::math::erfc_inv(2 * p, Quiet());
}

double student_cdf(double t, double freedom) { return boost::math::cdf(Student(freedom), t); }

double student_quantile(double p, double freedom) { return boost::math::quantile(Student(freedom), p); }

double beta_cdf(double x, double a, double b) {
    return std::isnan(x + a + b) ? x + a + b : boost::math::ibeta(a, b, x, Quiet());
}

double beta_quantile(double p, double a, double b) {
    return std::isnan(p + a + b) ? p + a + b : boost::math::ibeta_inv(a, b, p, Quiet());
}

double chi_square_tail(double x, double freedom) {
    if (std::isinf(x) && x > 0) {
        return 0;
    }
    return std::isnan(x + freedom) ? x + freedom : boost::math::gamma_q(freedom / 2, x / 2, Quiet());
}

Interval normal_interval(double centre, double error, double level, Interval bounds) {
    const double reach = normal_quantile(upper_end(level)) * error;
    return {std::max(centre - reach, bounds.low), std::min(centre + reach, bounds.high)};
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
    const double error = std::sqrt(counts.only_a + counts.only_b + 1 - lead * lead / rows) / rows;
    return normal_interval(lead / rows, error, level, {-1, 1});
}

}  // namespace foldspan::inference
