// Newton's method, with each step found by conjugate gradients. The whole Hessian of many classes would be too large.

#include "base/text.hpp"
#include "kernels/symmetric.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/penalised/learner.hpp"
#include "models/penalised/loss.hpp"

namespace foldspan::models::penalised {
namespace {

/// A fit has converged once a Newton step promises to lower its objective by less than this share.
constexpr double newton_tolerance = 1e-11;
constexpr int most_newton_steps = 200;
constexpr double damping = 1e-12;

class Newton {
public:
    Newton(const Cases& cases, const Context& context)
        : cases_(cases),
          algebra_(context.cpu, context.stop),
          loss_(algebra_, cases.columns.block(), cases.targets, cases.weights, cases.present.size()),
          solution_(cases.scores(), cases.cols() + 1) {}

    /// Goes on from the last solution.
    const Solution& minimise(double penalty) {
        const bool was_diagonal = is_diagonal();
        penalty_ = penalty;
        if (was_diagonal != is_diagonal()) {
            inverses_.clear();
        }
        double accuracy = 1e-2;
        for (int step = 0; step < most_newton_steps; ++step) {
            Dense gradient = loss_.gradient();
            add(algebra_, gradient, penalty_, solution_, cases_.penalised);
            const Dense direction = newton_direction(gradient, accuracy);
            const double promise = -dot(algebra_, gradient, direction);
            const auto penalty_at = [&](double length) {
                Dense moved = solution_;
                add(algebra_, moved, length, direction, cases_.penalised);
                return penalty_ * dot(algebra_, moved, moved, cases_.penalised) / 2;
            };
            const double share = promise / (loss_.value() + penalty_at(0));
            add(algebra_, solution_, loss_.step(direction, promise, penalty_at), direction);
            if (share <= newton_tolerance && accuracy <= 1e-4) {
                return solution_;
            }
            accuracy = std::clamp(share, 1e-6, 1e-2);
        }
        throw Error("logistic did not converge; put scale in front of it, or raise its penalty");
    }

private:
    /// Where the penalty outweighs all features together, the Hessian is nearly diagonal.
    [[nodiscard]] bool is_diagonal() const { return penalty_ >= cases_.trace && cases_.penalised == cases_.cols(); }

    [[nodiscard]] Dense diagonal_inverse(std::size_t score) const {
        const std::size_t last = cases_.cols();
        Dense inverse(last + 1, last + 1);
        for (std::size_t col = 0; col < last; ++col) {
            inverse[col][col] = 1 / penalty_;
        }
        const std::vector<double> curvature = loss_.curvature(score);
        inverse[last][last] = 1 / std::accumulate(curvature.begin(), curvature.end(), damping);
        return inverse;
    }

    /// The inverse of each score's own block of the Hessian.
    void renew_preconditioner() {
        inverses_.clear();
        for (std::size_t score = 0; score < solution_.rows(); ++score) {
            if (is_diagonal()) {
                inverses_.push_back(diagonal_inverse(score));
                continue;
            }
            Dense block = weighted_products(algebra_, cases_.columns.block(), loss_.curvature(score));
            for (std::size_t col = 0; col < block.rows(); ++col) {
                block[col][col] += damping * (block[col][col] + (col < cases_.penalised ? 0 : 1)) +
                                   (col < cases_.penalised ? penalty_ : 0);
            }
            refuse_if(inverses_.emplace_back(kernels::shifted_inverse(algebra_, block.block(), 0)).rows() == 0,
                      "the features are too nearly collinear for so small a penalty; raise it");
        }
        iterations_ = 0;
    }

    [[nodiscard]] Dense preconditioned(const Dense& residual) const {
        const std::size_t cols = residual.cols();
        Dense out(residual.rows(), cols);
        std::vector<double> mean(cols);
        for (std::size_t score = 0; score < out.rows(); ++score) {
            for (std::size_t col = 0; col < cols; ++col) {
                out[score][col] = algebra_.dot(inverses_[score][col], residual[score], cols);
            }
            algebra_.add_scaled(mean.data(), 1 / static_cast<double>(out.rows()), out[score], cols);
        }
        // What all classes share changes no probability, so the solution has none of it.
        for (std::size_t score = 0; out.rows() > 1 && score < out.rows(); ++score) {
            algebra_.add_scaled(out[score], -1, mean.data(), cols);
        }
        return out;
    }

    /// Until the residual's square has fallen to the share `accuracy`.
    Dense newton_direction(const Dense& gradient, double accuracy) {
        const std::size_t cols = gradient.cols();
        // A new preconditioner costs about as much as this many iterations.
        if (inverses_.empty() || iterations_ > cols / 8) {
            renew_preconditioner();
        }
        const auto hessian = [&](const Dense& search) {
            Dense image = loss_.hessian_times(search);
            add(algebra_, image, penalty_, search, cases_.penalised);
            return image;
        };
        kernels::Descent found = kernels::descend(
            algebra_, hessian, [&](const Dense& residual) { return preconditioned(residual); }, gradient, accuracy,
            100 + cols / 4);
        iterations_ += found.iterations;
        return std::move(found.step);
    }

    const Cases& cases_;
    Algebra algebra_;
    Loss loss_;
    Solution solution_;
    double penalty_ = 0;
    std::vector<Dense> inverses_;
    std::size_t iterations_ = 0;  ///< Since the preconditioner was made.
};

Model make_logistic(const Arguments& given) {
    const bool is_relative = given.has("relative_alpha");
    const std::string parameter = is_relative ? "relative_alpha" : "c";
    const auto solve = [is_relative](const Cases& cases, std::span<const double> settings, Context& context) {
        const std::vector<double> penalties = mapped(settings, [&](double setting) {
            return is_relative ? setting * (cases.trace > 0 ? cases.trace : 1) : 1 / setting;
        });
        Newton newton(cases, context);
        return along_path(penalties, [&](double penalty) { return Solution(newton.minimise(penalty)); });
    };
    return make_model({{"logistic"}, serving_classes(Output::probabilities), given.flag("balance"), true, solve},
                      parameter, given.number(parameter));
}

}  // namespace
}  // namespace foldspan::models::penalised

namespace foldspan::models {

Descriptor describe_logistic() {
    return {
        .name = "logistic",
        .meaning = "ridge-penalised logistic regression",
        .citation = "le Cessie and van Houwelingen, 1992",
        .reference =
            "le Cessie S, van Houwelingen JC (1992). Ridge estimators in logistic regression. Applied Statistics "
            "41, 191-201.",
        .parameters = {number_parameter("c", "", "a cost C of *").within(1e-100, 1e100).instead_of("relative_alpha"),
                       number_parameter("relative_alpha", "geom(1e-8,1,9)",
                                        "a penalty of * times the features' sum of squares")
                           .within(1e-14, 100)
                           .going_on("[geom(1e-12,1e-9,4),10,100]")
                           .simplest(Parameter::Simpler::higher),
                       balance_parameter(), probability_parameter()},
        .make_model = penalised::make_logistic,
        .is_logistic = true};
}

}  // namespace foldspan::models
