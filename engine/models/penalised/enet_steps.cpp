#include "models/penalised/enet_steps.hpp"

#include "kernels/symmetric.hpp"
#include "models/products/row_products.hpp"

namespace foldspan::models::penalised {
namespace {

void move(const Algebra& algebra, Lasso& lasso, std::size_t variable, double to) {
    if (to != lasso.point[variable]) {
        algebra.add_scaled(lasso.gradient.data(), to - lasso.point[variable], lasso.hessian[variable],
                           lasso.point.size());
        lasso.point[variable] = to;
    }
}

/// Returns whether a variable entered or left.
bool sweep(const Algebra& algebra, Lasso& lasso) {
    bool has_changed = false;
    for (std::size_t variable = 0; variable < lasso.point.size(); ++variable) {
        const double curvature = lasso.hessian[variable][variable];
        const double pull = curvature * lasso.point[variable] - lasso.gradient[variable];
        const double excess = std::abs(pull) - lasso.penalties[variable];
        const bool stays = excess > 0 && curvature > 0;
        has_changed = has_changed || stays != (lasso.point[variable] != 0);
        move(algebra, lasso, variable, stays ? std::copysign(excess, pull) / curvature : 0);
    }
    return has_changed;
}

/// The variables that are not 0, with their signs held. One that would change its sign stops at 0, and leaves.
class Support {
public:
    Support(const Algebra& algebra, Lasso& lasso)
        : algebra_(algebra),
          lasso_(lasso),
          members_(indices_where(lasso.point.size(), [&](Index variable) { return lasso.point[variable] != 0; })) {
        // There may be more of them than cases. Damped, a step then runs along a flat direction until one leaves.
        for (const double damping : {1e-12, 1e-9, 1e-6}) {
            if (inverse_.rows() == 0 && !members_.empty()) {
                invert(damping);
            }
        }
    }

    /// Returns whether a variable left, so that another step is due.
    bool step() {
        const std::size_t size = inverse_.rows();
        std::vector<double> slopes(size);
        for (std::size_t i = 0; i < size; ++i) {
            const double value = lasso_.point[members_[i]];
            slopes[i] =
                value != 0 ? lasso_.gradient[members_[i]] + std::copysign(lasso_.penalties[members_[i]], value) : 0;
        }
        std::vector<double> direction(size);
        std::vector<double> image(lasso_.point.size());
        for (std::size_t i = 0; i < size; ++i) {
            if (lasso_.point[members_[i]] != 0) {
                direction[i] = -algebra_.dot(inverse_[i], slopes.data(), size);
                algebra_.add_scaled(image.data(), direction[i], lasso_.hessian[members_[i]], image.size());
            }
        }
        const auto [length, leaving] =
            length_along(direction, image, algebra_.dot(slopes.data(), direction.data(), size));
        algebra_.add_scaled(lasso_.gradient.data(), length, image.data(), image.size());
        for (std::size_t i = 0; i < size; ++i) {
            lasso_.point[members_[i]] += length * direction[i];
        }
        if (leaving < size) {
            remove(leaving);
        }
        return leaving < size;
    }

private:
    void invert(double damping) {
        Dense block = part_of(lasso_.hessian, members_, members_);
        for (std::size_t i = 0; i < members_.size(); ++i) {
            block[i][i] *= 1 + damping;
        }
        inverse_ = kernels::shifted_inverse(algebra_, block.block(), 0);
    }

    /// To the minimum, or to the first member that reaches 0, which is named too.
    [[nodiscard]] std::pair<double, std::size_t> length_along(std::span<const double> direction,
                                                              std::span<const double> image, double slope) const {
        std::pair found(0.0, direction.size());
        if (!(slope < 0)) {
            return found;
        }
        const double curvature =
            sum_over(direction.size(), [&](std::size_t i) { return direction[i] * image[members_[i]]; });
        constexpr double longest = 2;
        found.first = curvature * longest > -slope ? -slope / curvature : longest;
        for (std::size_t i = 0; i < direction.size(); ++i) {
            const double value = lasso_.point[members_[i]];
            if (lasso_.penalties[members_[i]] > 0 && value * direction[i] < 0 && -value / direction[i] <= found.first) {
                found = {-value / direction[i], i};
            }
        }
        return found;
    }

    void remove(std::size_t member) {
        move(algebra_, lasso_, members_[member], 0);
        const std::vector<double> row(inverse_[member], inverse_[member] + inverse_.cols());
        for (std::size_t i = 0; row[member] > 0 && i < row.size(); ++i) {
            algebra_.add_scaled(inverse_[i], -row[i] / row[member], row.data(), row.size());
        }
    }

    const Algebra& algebra_;
    Lasso& lasso_;
    std::vector<Index> members_;
    Dense inverse_;  ///< Of their Hessian. Those that have left hold rounding.
};

bool would_enter(const Lasso& lasso, std::size_t variable) {
    constexpr double rounding = 1 + 1e-10;
    return lasso.point[variable] == 0 && std::abs(lasso.gradient[variable]) > rounding * lasso.penalties[variable];
}

}  // namespace

void minimise(const Algebra& algebra, Lasso& lasso, bool roughly) {
    constexpr int most_rounds = 30;
    // A solution costs as much as a sweep for every twenty variables, and each that leaves it as three more.
    const std::size_t most_sweeps = 3 + lasso.point.size() / (roughly ? 100 : 20);
    for (int round = 0; round < most_rounds; ++round) {
        for (std::size_t count = 0, steady = 0; count < most_sweeps && steady < 3; ++count) {
            steady = sweep(algebra, lasso) ? 0 : steady + 1;
        }
        if (roughly) {
            return;
        }
        for (Support support(algebra, lasso); support.step();) {
            algebra.throw_if_stopped();
        }
        if (std::ranges::none_of(first_indices(lasso.point.size()), std::bind_front(would_enter, std::cref(lasso)))) {
            return;
        }
    }
}

// With B B' the loss's curvature at each case, the dual unknowns u give each coefficient a pull X'(B u - slopes), which
// the penalties turn into its value. At the minimum, u + B' X (values - point) = 0. That is the gradient of a convex
// function, and is linear between changes of the support, so Newton's method ends in a few steps.

class DualStep::Problem {
public:
    Problem(const DualStep& step, const Dense& point, double l1, double l2)
        : step_(step),
          algebra_(step.algebra_),
          point_(point),
          l1_(l1),
          l2_(l2),
          scores_(point.rows()),
          roots_(step.loss_.curvature_roots()),
          unknowns_(scores_, roots_.cols()),
          pulls_(scores_, step.loss_.columns().rows) {
        add(algebra_, pulls_, -1, step.loss_.gradient());
        // An intercept is held back by this little, so that it needs no constraint. The next step makes up for it.
        damping_ = 1e-6 * dot(algebra_, roots_, roots_);
    }

    [[nodiscard]] const Dense& pulls() const { return pulls_; }

    /// The values less the point, once the pulls have gone `length` along `change`.
    [[nodiscard]] Dense direction(const Dense& change, double length) const {
        Dense direction(scores_, pulls_.cols());
        for (std::size_t score = 0; score < scores_; ++score) {
            for (std::size_t col = 0; col < pulls_.cols(); ++col) {
                const double pull = pulls_[score][col] + length * change[score][col];
                direction[score][col] = col < step_.slopes_
                                            ? (pull - std::clamp(pull, -l1_, l1_)) / l2_ - point_[score][col]
                                            : pull / damping_;
            }
        }
        return direction;
    }

    [[nodiscard]] Dense residual(const Dense& direction) const {
        Dense residual = times_roots(step_.loss_.by_cases(direction), true);
        add(algebra_, residual, 1, unknowns_);
        return residual;
    }

    /// One Newton step, as far as it pays. False if its system was not positive definite.
    bool advance(const Dense& residual) {
        const Dense system = system_for(residual);
        if (!kernels::cholesky(algebra_, system.block())) {
            return false;
        }
        const Dense solution(1, system.rows());
        kernels::back_substitute(algebra_, system.block(), solution.block());
        Dense move(scores_, unknowns_.cols());
        for (std::size_t score = 0; score < scores_; ++score) {
            std::copy_n(solution[0] + score * move.cols(), move.cols(), move[score]);
        }
        const Dense change = step_.loss_.by_columns(times_roots(move, false));
        const auto slope_at = [&](double length) {
            return dot(algebra_, unknowns_, move) + length * dot(algebra_, move, move) +
                   dot(algebra_, direction(change, length), change);
        };
        double length = 1;
        if (slope_at(1) > -1e-6 * dot(algebra_, residual, move)) {
            length = 0.5;
            double part = 0.25;
            while (part > length / 256 && part > 1e-12) {
                length += slope_at(length) > 0 ? -part : part;
                part /= 2;
            }
        }
        add(algebra_, unknowns_, length, move);
        add(algebra_, pulls_, length, change);
        return true;
    }

private:
    [[nodiscard]] Dense times_roots(const Dense& values, bool transposed) const {
        Dense out(scores_, values.cols());
        for (std::size_t row = 0; row < scores_; ++row) {
            for (std::size_t col = 0; col < scores_; ++col) {
                const double* root = roots_[transposed ? col * scores_ + row : row * scores_ + col];
                for (std::size_t i = 0; i < out.cols(); ++i) {
                    out[row][i] += root[i] * values[col][i];
                }
            }
        }
        return out;
    }

    /// I + B' (XX' / l2 + 11' / damping) B in an upper triangle, followed by a column for the right side.
    [[nodiscard]] Dense system_for(const Dense& residual) const {
        const std::size_t cases = unknowns_.cols();
        const std::size_t size = scores_ * cases;
        const double intercept = pulls_.cols() > step_.slopes_ ? 1 / damping_ : 0;
        Dense system(size, size + 1);
        for (std::size_t row = 0; row < size; ++row) {
            const std::size_t own = row / cases;
            const std::size_t i = row % cases;
            for (std::size_t score = 0; score < scores_; ++score) {
                const double* gram = step_.grams_[score][i];
                const double factor = roots_[score * scores_ + own][i] / l2_;
                const double shift = roots_[score * scores_ + own][i] * intercept;
                for (std::size_t other = own; other < scores_; ++other) {
                    const double* root = roots_[score * scores_ + other];
                    double* out = system[row] + other * cases;
                    for (std::size_t j = other == own ? i : 0; j < cases; ++j) {
                        out[j] += (factor * gram[j] + shift) * root[j];
                    }
                }
            }
            system[row][row] += 1;
            system[row][size] = -residual[own][i];
        }
        return system;
    }

    const DualStep& step_;
    const Algebra& algebra_;
    const Dense& point_;
    double l1_;
    double l2_;
    std::size_t scores_;
    Dense roots_;
    Dense unknowns_;
    Dense pulls_;
    double damping_ = 0;
};

DualStep::DualStep(const Algebra& algebra, const Loss& loss, std::size_t slopes)
    : algebra_(algebra),
      loss_(loss),
      slopes_(slopes),
      grams_(loss.scores(), Dense(loss.columns().cols, loss.columns().cols)),
      supports_(loss.scores(), std::vector<bool>(slopes)) {}

void DualStep::follow_support(const Dense& pulls, double l1) {
    const std::vector<double> zeros(loss_.columns().cols);
    for (std::size_t score = 0; score < grams_.size(); ++score) {
        std::vector<Index> entering;
        std::vector<Index> leaving;
        for (Index col = 0; col < slopes_; ++col) {
            if (const bool is_in = std::abs(pulls[score][col]) > l1; is_in != supports_[score][col]) {
                supports_[score][col] = is_in;
                (is_in ? entering : leaving).push_back(col);
            }
        }
        const Selection all = kernels::centred(loss_.columns(), zeros.data());
        const Block gram = grams_[score].block();
        algebra_.add_column_products(select_rows(all, entering), gram);
        algebra_.add_column_products(select_rows(all, leaving), gram, Update::subtract);
        if (grams_.size() > 1) {
            kernels::mirror_upper(gram);
        }
    }
}

std::optional<Dense> DualStep::direction(const Dense& point, double l1, double l2, double accuracy) {
    constexpr int most_steps = 60;
    Problem problem(*this, point, l1, l2);
    for (int count = 0; count < most_steps; ++count) {
        Dense direction = problem.direction(problem.pulls(), 0);
        const Dense residual = problem.residual(direction);
        if (dot(algebra_, residual, residual) <= accuracy * accuracy) {
            return direction;
        }
        follow_support(problem.pulls(), l1);
        if (!problem.advance(residual)) {
            break;
        }
    }
    return std::nullopt;
}

}  // namespace foldspan::models::penalised
