#include "models/penalised/active_set.hpp"

#include "kernels/symmetric.hpp"

#include <cmath>

namespace foldspan::models::penalised {
namespace {

void move(const Algebra& algebra, Lasso& lasso, std::size_t variable, double to) {
    if (to != lasso.point[variable]) {
        algebra.add_scaled(lasso.gradient.data(), to - lasso.point[variable], lasso.hessian[variable],
                           lasso.point.size());
        lasso.point[variable] = to;
    }
}

void sweep(const Algebra& algebra, Lasso& lasso) {
    for (std::size_t variable = 0; variable < lasso.point.size(); ++variable) {
        const double curvature = lasso.hessian[variable][variable];
        const double pull = curvature * lasso.point[variable] - lasso.gradient[variable];
        const double excess = std::abs(pull) - lasso.penalties[variable];
        move(algebra, lasso, variable, excess > 0 && curvature > 0 ? std::copysign(excess, pull) / curvature : 0);
    }
}

/// The variables that are not 0, with their signs held. One that would change its sign stops at 0, and leaves.
class Support {
public:
    Support(const Algebra& algebra, Lasso& lasso) : algebra_(algebra), lasso_(lasso) {
        for (std::size_t variable = 0; variable < lasso.point.size(); ++variable) {
            if (lasso.point[variable] != 0) {
                members_.push_back(variable);
            }
        }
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
        Dense block(members_.size(), members_.size());
        for (std::size_t i = 0; i < members_.size(); ++i) {
            for (std::size_t j = i; j < members_.size(); ++j) {
                block[i][j] = lasso_.hessian[members_[i]][members_[j]] * (i == j ? 1 + damping : 1);
            }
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
        double curvature = 0;
        for (std::size_t i = 0; i < direction.size(); ++i) {
            curvature += direction[i] * image[members_[i]];
        }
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
    std::vector<std::size_t> members_;
    Dense inverse_;  ///< Of their Hessian. Those that have left hold rounding.
};

bool would_enter(const Lasso& lasso, std::size_t variable) {
    constexpr double rounding = 1 + 1e-10;
    return lasso.point[variable] == 0 && std::abs(lasso.gradient[variable]) > rounding * lasso.penalties[variable];
}

}  // namespace

void minimise(const Algebra& algebra, Lasso& lasso) {
    constexpr int most_rounds = 30;
    constexpr int sweeps = 3;
    for (int round = 0; round < most_rounds; ++round) {
        for (int count = 0; count < sweeps; ++count) {
            sweep(algebra, lasso);
        }
        for (Support support(algebra, lasso); support.step();) {
            algebra.throw_if_stopped();
        }
        bool is_done = true;
        for (std::size_t variable = 0; variable < lasso.point.size(); ++variable) {
            is_done = is_done && !would_enter(lasso, variable);
        }
        if (is_done) {
            return;
        }
    }
}

}  // namespace foldspan::models::penalised
