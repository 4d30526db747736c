#include "base/lists.hpp"
#include "kernels/elementwise.hpp"
#include "metrics/scorer.hpp"

#include <cmath>

namespace foldspan::metrics {
namespace {

/// How the risks of two classes compare with what happened, by logistic regression on their log odds (Cox, 1958).
class Calibration {
public:
    Calibration(const Scored& scored, CpuLevel cpu) : scored_(scored), kernels_(&kernels::elementwise_kernels(cpu)) {
        // Risks are kept as far from 0 and 1 as for the log loss.
        constexpr double epsilon = std::numeric_limits<double>::epsilon();
        log_odds_ = mapped(scored.truth.size(), [&](std::size_t row) {
            const double risk = std::clamp(scored.outputs[row][scored.positive], epsilon, 1 - epsilon);
            return risk / (1 - risk);
        });
        kernels_->log(log_odds_.data(), log_odds_.size());
        for (std::size_t row = 0; row < log_odds_.size(); ++row) {
            if (const auto side = static_cast<std::size_t>(event(row)); scored.weight(row) > 0) {
                least_[side] = std::min(least_[side], log_odds_[row]);
                most_[side] = std::max(most_[side], log_odds_[row]);
            }
        }
    }

    [[nodiscard]] RowInfluence measure(MetricId id, bool with_rows) const {
        if (id == MetricId::observed_expected) {
            return observed_over_expected(with_rows);
        }
        const bool fits_slope = id == MetricId::calibration_slope;
        const bool overlap = std::min(most_[0] - least_[1], most_[1] - least_[0]) > (fits_slope ? 1e-9 : -HUGE_VAL);
        return overlap ? regress(fits_slope, with_rows) : RowInfluence();
    }

private:
    [[nodiscard]] double event(std::size_t row) const {
        return scored_.truth[row] == static_cast<double>(scored_.positive) ? 1 : 0;
    }

    [[nodiscard]] RowInfluence observed_over_expected(bool with_rows) const {
        const auto risk = [&](std::size_t row) { return scored_.weight(row) * scored_.outputs[row][scored_.positive]; };
        const auto seen = [&](std::size_t row) { return scored_.weight(row) * event(row); };
        const double expected = sum_over(log_odds_.size(), risk);
        const double ratio = expected > 0 ? sum_over(log_odds_.size(), seen) / expected : undefined;
        return {ratio, mapped(with_rows ? log_odds_.size() : 0,
                              [&](std::size_t row) { return (seen(row) - ratio * risk(row)) / expected; })};
    }

    /// Newton's method, from perfect calibration.
    [[nodiscard]] RowInfluence regress(bool fits_slope, bool with_rows) const {
        const double centre = std::midpoint(std::ranges::min(least_), std::ranges::max(most_));
        const double reach = std::ranges::max(most_) - centre;
        double level = centre;
        double slope = 1;
        std::vector<double> odds_against(log_odds_.size());
        for (int step = 0; step < 200; ++step) {
            std::ranges::transform(log_odds_, odds_against.begin(),
                                   [&](double own) { return -level - slope * (own - centre); });
            kernels_->exp(odds_against.data(), odds_against.size());
            const auto residual = [&](std::size_t row) {
                return scored_.weight(row) * (event(row) - 1 / (1 + odds_against[row]));
            };
            std::array<double, 2> gradient{};
            std::array<double, 3> hessian{};
            for (std::size_t row = 0; row < log_odds_.size(); ++row) {
                const double place = fits_slope ? log_odds_[row] - centre : 0;
                const double risk = 1 / (1 + odds_against[row]);
                const double curvature = scored_.weight(row) * risk * (1 - risk);
                gradient = {gradient[0] + residual(row), gradient[1] + residual(row) * place};
                hessian = {hessian[0] + curvature, hessian[1] + curvature * place,
                           hessian[2] + curvature * place * place};
            }
            const double mean = hessian[1] / hessian[0];
            const double spread = fits_slope ? hessian[2] - mean * hessian[1] : 1;
            const double turn = (gradient[1] - mean * gradient[0]) / spread;
            const double shift = gradient[0] / hessian[0] - mean * turn;
            // A step that is shortened so always lowers the loss, however far some log odds would have moved.
            const double moved = std::abs(shift) + std::abs(turn) * reach;
            const double length = moved > 1 ? std::log1p(moved) / moved : 1;
            level += length * shift;
            slope += length * turn;
            if (moved < 1e-6) {
                return {fits_slope ? slope : level - centre,
                        mapped(with_rows ? log_odds_.size() : 0, [&](std::size_t row) {
                            return residual(row) *
                                   (fits_slope ? (log_odds_[row] - centre - mean) / spread : 1 / hessian[0]);
                        })};
            }
        }
        return {};
    }

    Scored scored_;
    const kernels::ElementwiseKernels* kernels_;
    std::vector<double> log_odds_;
    std::array<double, 2> least_{HUGE_VAL, HUGE_VAL};  ///< With `most_`: of the negative rows, and of the others.
    std::array<double, 2> most_{-HUGE_VAL, -HUGE_VAL};
};

}  // namespace

std::vector<RowInfluence> calibration_of(std::span<const MetricId> ids, const Scored& scored, CpuLevel cpu,
                                         bool with_rows) {
    const Calibration calibration(scored, cpu);
    return mapped(ids, [&](MetricId id) { return calibration.measure(id, with_rows); });
}

}  // namespace foldspan::metrics
