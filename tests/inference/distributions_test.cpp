#include "inference/stats/distributions.hpp"

#include "inference/made_up_run.hpp"
#include "inference/stats/basics.hpp"
#include "support/reference.hpp"

#include <cmath>

namespace foldspan::test {
namespace {

using Numbers = std::vector<double>;

TEST_CASE("distributions and Holm's correction match SciPy and statsmodels") {
    const Reference reference("plans");
    const Numbers found{inference::normal_cdf(-1.3),       inference::normal_quantile(0.995),
                        inference::student_cdf(-2.1, 7.5), inference::student_quantile(0.975, 3),
                        inference::beta_cdf(0.3, 2, 5.5),  inference::beta_quantile(0.025, 4, 47),
                        inference::chi_square_tail(10, 2)};
    CHECK(max_difference(found, reference.numbers("distributions")) < 1e-12);
    CHECK(std::isnan(inference::student_quantile(0.975, 0)));
    CHECK(inference::student_cdf(-HUGE_VAL, 3) == 0);

    std::vector<Comparison> comparisons(reference.numbers("holm.p").size() + 1);
    for (std::size_t i = 0; i + 1 < comparisons.size(); ++i) {
        comparisons[i].p = reference.numbers("holm.p")[i];
    }
    inference::adjust_by_holm(comparisons);
    for (std::size_t i = 0; i + 1 < comparisons.size(); ++i) {
        CHECK(difference(comparisons[i].p_adjusted, reference.numbers("holm.adjusted")[i]) < 1e-12);
    }
    CHECK(std::isnan(comparisons.back().p_adjusted));
}

}  // namespace
}  // namespace foldspan::test
