#include "models/neighbours/libsvm.hpp"

namespace foldspan::models::neighbours {
namespace {

/// Sequential minimal optimisation with second-order choice of pairs (Fan, Chen and Lin, 2005). Each member has one
/// signed dual. For values, its cost has a kink at 0.
class PairSolver {
public:
    PairSolver(const SvmProblem& problem, const std::function<std::vector<double>(std::size_t)>& kernel, CpuLevel cpu)
        : problem_(problem),
          kernel_(kernel),
          algebra_(cpu),
          residuals_(problem.targets),
          duals_(residuals_.size()),
          rises_(duals_),
          falls_(duals_),
          rows_(duals_.size()) {
        for (std::size_t i = 0; i < duals_.size(); ++i) {
            set(i, 0);
        }
    }

    [[nodiscard]] const std::vector<double>& duals() const { return duals_; }

    /// Moves some of one dual to another. False once no pair gains.
    bool step() {
        std::size_t up = 0;
        double top = -HUGE_VAL;
        for (std::size_t i = 0; i < duals_.size(); ++i) {
            up = residuals_[i] + rises_[i] > top ? i : up;
            top = std::max(top, residuals_[i] + rises_[i]);
        }
        if (cached_ > most_cached) {
            rows_.assign(rows_.size(), {});
            cached_ = 0;
        }
        const std::vector<double>& own = row(up);
        // Every row has the same kernel with itself.
        const auto curvature = [&](std::size_t i) { return std::max(2 * (own[up] - own[i]), 1e-12); };
        std::size_t down = up;
        double best = 0;
        double widest = 0;
        for (std::size_t i = 0; i < duals_.size(); ++i) {
            const double gap = std::max(top - residuals_[i] - falls_[i], 0.0);
            widest = std::max(widest, gap);
            if (gap * gap > best * curvature(i)) {
                best = gap * gap / curvature(i);
                down = i;
            }
        }
        if (widest < svm_tolerance) {
            return false;
        }
        const double ceiling = duals_[up] < 0 ? 0 : bound(up);
        const double floor = duals_[down] > 0 ? 0 : -bound(down);
        const double length = std::min(
            {(top - residuals_[down] - falls_[down]) / curvature(down), ceiling - duals_[up], duals_[down] - floor});
        set(up, length == ceiling - duals_[up] ? ceiling : duals_[up] + length);
        set(down, length == duals_[down] - floor ? floor : duals_[down] - length);
        algebra_.add_scaled(residuals_.data(), -length, own.data(), own.size());
        algebra_.add_scaled(residuals_.data(), length, row(down).data(), own.size());
        return true;
    }

private:
    static constexpr std::size_t most_cached = std::size_t{25} << 20U;

    [[nodiscard]] double bound(std::size_t i) const { return problem_.c * problem_.weight(i); }

    void set(std::size_t i, double dual) {
        const double epsilon = problem_.epsilon.value_or(0);
        const bool can_rise = dual < (problem_.epsilon || problem_.targets[i] > 0 ? bound(i) : 0);
        const bool can_fall = dual > (problem_.epsilon || problem_.targets[i] < 0 ? -bound(i) : 0);
        duals_[i] = dual;
        rises_[i] = can_rise ? (dual < 0 ? epsilon : -epsilon) : -HUGE_VAL;
        falls_[i] = can_fall ? (dual > 0 ? -epsilon : epsilon) : HUGE_VAL;
    }

    const std::vector<double>& row(std::size_t i) {
        if (rows_[i].empty()) {
            cached_ += (rows_[i] = kernel_(i)).size();
        }
        return rows_[i];
    }

    const SvmProblem& problem_;
    const std::function<std::vector<double>(std::size_t)>& kernel_;
    Algebra algebra_;
    std::vector<double> residuals_;  ///< Before the intercept.
    std::vector<double> duals_;
    /// With the residual, what the objective gains as a dual rises, and loses as it falls. Infinite at a bound.
    std::vector<double> rises_;
    std::vector<double> falls_;
    std::vector<std::vector<double>> rows_;
    std::size_t cached_ = 0;
};

}  // namespace

std::optional<std::vector<double>> solve_weighted(const SvmProblem& problem,
                                                  const std::function<std::vector<double>(std::size_t)>& kernel,
                                                  const Context& context) {
    PairSolver solver(problem, kernel, context.cpu);
    for (std::size_t step = 0; step < std::max<std::size_t>(10'000'000, 100 * problem.members.size()); ++step) {
        context.throw_if_stopped();
        if (!solver.step()) {
            return solver.duals();
        }
    }
    return std::nullopt;
}

}  // namespace foldspan::models::neighbours
