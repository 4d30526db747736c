#pragma once

#include "models/penalised/loss.hpp"

namespace foldspan::models::penalised {

/// A convex quadratic plus a penalty on each variable's size.
struct Lasso {
    Dense hessian;                 ///< Both triangles.
    std::vector<double> gradient;  ///< Of the quadratic, at `point`.
    std::vector<double> point;
    std::vector<double> penalties;
};

/// Moves the point to the minimum. Coordinate descent finds the variables that are not 0, and those are then solved
/// for together, since on collinear columns descent alone would take millions of sweeps. `roughly` leaves that out.
void minimise(const Algebra& algebra, Lasso& lasso, bool roughly = false);

/// One score's own part of a Newton step, over some of the columns.
struct ScoreBlock {
    std::vector<Index> columns;
    Lasso lasso;
};

/// A Newton step of many classes, without their whole Hessian. Each class in turn solves for its own `block`, and
/// conjugate gradients then move all that are not 0 together. `gradient` includes the L2 penalty's.
Dense direction_by_classes(const Algebra& algebra, const Loss& loss, std::span<ScoreBlock> blocks,
                           const Dense& gradient, double l2);

/// Finds the elastic net's Newton steps through their dual, which has an unknown for each case and score. That pays
/// where many coefficients are not 0, and needs an L2 penalty.
class DualStep {
public:
    /// Borrows its arguments. The columns of the loss from `slopes` on are intercepts, and have no penalty.
    DualStep(const Algebra& algebra, const Loss& loss, std::size_t slopes);

    /// From `point` to the minimum of the penalties plus the loss's quadratic model there, whose slopes are then within
    /// `accuracy`. Nothing if it does not get there soon.
    [[nodiscard]] std::optional<Dense> direction(const Dense& point, double l1, double l2, double accuracy);

private:
    class Problem;

    /// Brings `grams_` in line with the slopes that are not 0 in `pulls`.
    void follow_support(const Dense& pulls, double l1);

    const Algebra& algebra_;
    const Loss& loss_;
    std::size_t slopes_;
    std::vector<Dense> grams_;  ///< For each score, XX' over its support.
    std::vector<std::vector<bool>> supports_;
};

}  // namespace foldspan::models::penalised
