// Newton's method on a working set of coefficients, which grows until no other one would leave 0.

#include "base/text.hpp"
#include "kernels/symmetric.hpp"
#include "models/core/built_in_learner.hpp"
#include "models/penalised/enet_steps.hpp"
#include "models/penalised/learner.hpp"
#include "models/products/row_products.hpp"

#include <cmath>

namespace foldspan::models::penalised {
namespace {

/// A fit has converged once no slope of its objective exceeds this, for columns and a loss of unit size.
constexpr double tolerance = 1e-10;
constexpr int most_steps = 200;
constexpr std::size_t most_coefficients = 5000;

/// What the loss is taken over.
struct Sample {
    Block columns;
    std::vector<double> targets;
    std::vector<double> weights;
    Dense storage{};
};

/// The squared error of many rows differs by a constant from that of the Cholesky factor of their products.
Sample compressed(const Algebra& algebra, Sample rows) {
    const std::size_t cols = rows.columns.rows;
    const Dense products = weighted_products(algebra, rows.columns, rows.weights);
    std::vector<double> weighted(rows.targets.size());
    std::ranges::transform(rows.targets, rows.weights, weighted.begin(), std::multiplies<>());
    Dense system(cols, cols + 1);
    for (std::size_t col = 0; col < cols; ++col) {
        std::copy_n(products[col], cols, system[col]);
        system[col][col] = products[col][col] > 0 ? (1 + 1e-14) * products[col][col] : 1;
        system[col][cols] = algebra.dot(rows.columns[col], weighted.data(), weighted.size());
    }
    if (!kernels::cholesky(algebra, system.block())) {
        return rows;
    }
    Sample few{{}, std::vector<double>(cols), std::vector<double>(cols, 1), Dense(cols, cols)};
    few.columns = few.storage.block();
    for (std::size_t row = 0; row < cols; ++row) {
        for (std::size_t col = row; col < cols; ++col) {
            few.storage[col][row] = system[row][col];
        }
        few.targets[row] = system[row][cols];
    }
    return few;
}

class ElasticNet {
public:
    ElasticNet(const Cases& cases, const Context& context)
        : cases_(cases),
          algebra_(context.cpu, context.stop),
          solution_(cases.scores(), cases.cols() + 1),
          sample_(sample()),
          loss_(algebra_, sample_.columns, sample_.targets, sample_.weights, cases.present.size()),
          size_(std::sqrt(loss_.value())) {}

    [[nodiscard]] const Solution& solution() const { return solution_; }

    /// The least L1 penalty that leaves every slope at 0, before any has left it. The columns are centred, so of those
    /// without a penalty only the covariates matter.
    [[nodiscard]] double emptying_penalty() {
        if (has_covariates()) {
            minimise(1e200, 0);
        }
        const Dense gradient = loss_.gradient();
        return most_of(gradient.rows(), [&](std::size_t score) {
            return most_of(cases_.penalised, [&](std::size_t col) { return std::abs(gradient[score][col]); });
        });
    }

    /// Goes on from the last solution. Returns whether it converged.
    bool minimise(double l1, double l2) {
        l1_ = l1;
        l2_ = l2;
        for (int count = 0; count < most_steps; ++count) {
            Dense gradient = loss_.gradient();
            for (std::size_t score = 0; score < gradient.rows(); ++score) {
                algebra_.add_scaled(gradient[score], l2_, solution_[score], cases_.penalised);
            }
            const std::vector<Variable> variables = working_set(gradient);
            if (variables.empty()) {
                return true;
            }
            const std::optional<Dense> dual = dual_direction(variables.size());
            step(dual ? *dual : primal_direction(variables, gradient, count), gradient);
        }
        return false;
    }

private:
    struct Variable {
        Index score = 0;
        Index col = 0;

        auto operator<=>(const Variable&) const = default;
    };

    /// Classes fit their intercepts, through the column of ones. That of values is their mean.
    Sample sample() {
        if (!cases_.present.empty()) {
            return {cases_.columns.block(), cases_.targets, cases_.weights};
        }
        Sample rows{cases_.columns.block().rows_from(0, cases_.cols()), cases_.targets, cases_.weights};
        const double mean = algebra_.dot(rows.targets.data(), rows.weights.data(), cases_.size()) / cases_.total;
        solution_[0][cases_.cols()] = mean;
        std::ranges::transform(rows.targets, rows.targets.begin(), [&](double target) { return target - mean; });
        return cases_.size() > 2 * cases_.cols() ? compressed(algebra_, std::move(rows)) : std::move(rows);
    }

    [[nodiscard]] bool has_covariates() const { return cases_.penalised < cases_.cols(); }
    [[nodiscard]] double penalty_of(std::size_t col) const { return col < cases_.penalised ? l1_ : 0; }

    /// The coefficients that are not 0, and those that most want to leave it. Empty if all are where they belong.
    [[nodiscard]] std::vector<Variable> working_set(const Dense& gradient) const {
        std::vector<Variable> variables;
        std::vector<std::pair<double, Variable>> entering;
        double worst = 0;
        for (Index score = 0; score < gradient.rows(); ++score) {
            for (Index col = 0; col < gradient.cols(); ++col) {
                const double value = solution_[score][col];
                const double excess = value != 0
                                          ? std::abs(gradient[score][col] + std::copysign(penalty_of(col), value))
                                          : std::abs(gradient[score][col]) - penalty_of(col);
                const double violation = cases_.squares[col] > 0 ? excess / std::sqrt(cases_.squares[col]) : 0;
                worst = std::max(worst, violation);
                if (value != 0 || col >= cases_.penalised) {
                    variables.push_back({score, col});
                } else if (violation > 0) {
                    entering.push_back({-violation, {score, col}});
                }
            }
        }
        if (worst <= tolerance * size_) {
            return {};
        }
        std::ranges::sort(entering);
        entering.resize(std::min(
            entering.size(), 20 + cases_.size() / 20 * (cases_.cols() > cases_.size() ? 1 : 0) + variables.size() / 2));
        std::ranges::transform(entering, std::back_inserter(variables), [](const auto& one) { return one.second; });
        std::ranges::sort(variables);
        refuse_if(variables.size() > most_coefficients, "enet would keep over {} coefficients; raise alpha or l1",
                  most_coefficients);
        return variables;
    }

    [[nodiscard]] std::vector<ScoreBlock> blocks_of(std::span<const Variable> variables, const Dense& gradient) {
        std::vector<ScoreBlock> blocks(loss_.scores());
        for (const auto [score, col] : variables) {
            auto& [columns, lasso] = blocks[score];
            columns.push_back(col);
            lasso.gradient.push_back(gradient[score][col]);
            lasso.point.push_back(solution_[score][col]);
            lasso.penalties.push_back(penalty_of(col));
        }
        for (std::size_t score = 0; score < blocks.size(); ++score) {
            auto& [columns, lasso] = blocks[score];
            lasso.hessian = cases_.present.empty()
                                ? products_of(columns)
                                : weighted_products(algebra_, sample_.columns, loss_.curvature(score), columns);
            kernels::mirror_upper(lasso.hessian.block());
            for (std::size_t i = 0; i < columns.size(); ++i) {
                lasso.hessian[i][i] += columns[i] < cases_.penalised ? l2_ : 0;
            }
        }
        return blocks;
    }

    /// For values the curvature never changes, so only the columns that are new to the working set are multiplied.
    [[nodiscard]] Dense products_of(std::span<const Index> columns) {
        const std::size_t old = known_.size();
        std::ranges::copy_if(columns, std::back_inserter(known_), [&](Index col) { return !contains(known_, col); });
        Dense products(known_.size(), known_.size());
        for (std::size_t row = 0; row < old; ++row) {
            std::copy_n(products_[row], old, products[row]);
        }
        const std::vector<double> zeros(sample_.columns.cols);
        const Selection all = select_rows(kernels::centred(sample_.columns, zeros.data()), known_);
        Selection fresh = all.rows_from(old, all.count - old);
        fresh.factors = sample_.weights.data();
        const Dense crossed(all.count, fresh.count);
        if (fresh.count > 0) {
            const Panels packed = algebra_.pack_rows(fresh);
            algebra_.for_each_tile(all, 96, [&](std::size_t first, const Block& tile) {
                algebra_.multiply(tile.by_rows(), packed.factor(), crossed.block().rows_from(first, tile.rows));
            });
        }
        for (std::size_t row = 0; row < all.count; ++row) {
            std::copy_n(crossed.block()[row], fresh.count, products[row] + old);
        }
        kernels::mirror_upper(products.block());
        products_ = std::move(products);
        const auto places = mapped(columns, [&](Index col) { return static_cast<Index>(position_of(known_, col)); });
        return part_of(products_, places, places);
    }

    /// The blocks of several classes as one problem.
    [[nodiscard]] Lasso joined(std::span<const Variable> variables, std::span<const ScoreBlock> blocks) const {
        Dense weighted(variables.size(), cases_.size());
        for (std::size_t i = 0; i < variables.size(); ++i) {
            const double* column = sample_.columns[variables[i].col];
            std::transform(column, column + cases_.size(), loss_.probabilities()[variables[i].score], weighted[i],
                           std::multiplies<>());
        }
        Lasso whole{Dense(variables.size(), variables.size()), {}, {}, {}};
        add(algebra_, whole.hessian, -1, weighted_products(algebra_, weighted.block(), sample_.weights));
        for (const auto& [columns, own] : blocks) {
            const std::size_t first = whole.point.size();
            for (std::size_t i = 0; i < columns.size(); ++i) {
                std::copy_n(own.hessian[i], columns.size(), whole.hessian[first + i] + first);
                whole.gradient.push_back(own.gradient[i]);
                whole.point.push_back(own.point[i]);
                whole.penalties.push_back(own.penalties[i]);
            }
        }
        kernels::mirror_upper(whole.hessian.block());
        return whole;
    }

    [[nodiscard]] std::optional<Dense> dual_direction(std::size_t variables) {
        const std::size_t cases = sample_.columns.cols;
        if (dual_failed_ || has_covariates() || l2_ == 0 || cases_.cols() <= cases ||
            4 * variables < cases * loss_.scores()) {
            return std::nullopt;
        }
        if (!dual_) {
            dual_.emplace(algebra_, loss_, cases_.cols());
        }
        std::optional<Dense> direction = dual_->direction(solution_, l1_, l2_, tolerance * size_ / 2);
        dual_failed_ = !direction;
        return direction;
    }

    /// Large problems take cheaper steps at first.
    [[nodiscard]] Dense primal_direction(std::span<const Variable> variables, const Dense& gradient, int steps_taken) {
        std::vector<ScoreBlock> blocks = blocks_of(variables, gradient);
        if (steps_taken < most_steps / 5 && blocks.size() > 3 && variables.size() > 150 && !has_covariates()) {
            return direction_by_classes(algebra_, loss_, blocks, gradient, l2_);
        }
        Lasso lasso = blocks.size() > 1 ? joined(variables, blocks) : std::move(blocks.front().lasso);
        penalised::minimise(algebra_, lasso, steps_taken < 3 && variables.size() > 300);

        Dense direction(solution_.rows(), solution_.cols());
        for (std::size_t i = 0; i < variables.size(); ++i) {
            const auto [score, col] = variables[i];
            direction[score][col] = lasso.point[i] - solution_[score][col];
        }
        return direction;
    }

    void step(const Dense& direction, const Dense& gradient) {
        const auto size_at = [&](double length, double l2) {
            double penalty = 0;
            for (std::size_t score = 0; score < solution_.rows(); ++score) {
                for (std::size_t col = 0; col < cases_.penalised; ++col) {
                    const double value = solution_[score][col] + length * direction[score][col];
                    penalty += l1_ * std::abs(value) + l2 * value * value / 2;
                }
            }
            return penalty;
        };
        // The gradient has the L2 penalty's part already.
        const double promise = size_at(0, 0) - size_at(1, 0) - dot(algebra_, gradient, direction);
        const double length = loss_.step(direction, promise, [&](double trial) { return size_at(trial, l2_); });
        add(algebra_, solution_, length, direction);
    }

    const Cases& cases_;
    Algebra algebra_;
    Solution solution_;
    Sample sample_;
    Loss loss_;
    double size_;
    double l1_ = 0;
    double l2_ = 0;
    std::optional<DualStep> dual_;
    bool dual_failed_ = false;
    std::vector<Index> known_;  ///< The columns whose products are kept.
    Dense products_;
};

Model make_enet(const Arguments& given) {
    const bool is_share = given.has("alpha_share");
    const std::string parameter = is_share ? "alpha_share" : "alpha";
    const double l1 = given.number("l1");
    const auto solve = [is_share, l1](const Cases& cases, std::span<const double> settings, Context& context) {
        ElasticNet net(cases, context);
        // Without an L1 part no penalty empties the model, and glmnet's convention stands in.
        const double unit = is_share ? net.emptying_penalty() / std::max(l1, 1e-3) : cases.total;
        return along_path(settings, [&](double setting) {
            refuse_if(!net.minimise(l1 * unit * setting, (1 - l1) * unit * setting),
                      "enet did not converge; put scale in front of it, or raise its penalty");
            return Solution(net.solution());
        });
    };
    const bool balance = given.flag("balance");
    return make_model({{"enet", {setting("l1", l1)}},
                       serving_both(Output::probabilities, balance),
                       balance,
                       false,
                       solve,
                       {},
                       Task::regression,
                       is_share},
                      parameter, given.number(parameter));
}

}  // namespace
}  // namespace foldspan::models::penalised

namespace foldspan::models {

Descriptor describe_enet() {
    return {
        .name = "enet",
        .meaning = "the elastic net",
        .citation = "Zou and Hastie, 2005",
        .reference =
            "Zou H, Hastie T (2005). Regularization and variable selection via the elastic net. Journal of the "
            "Royal Statistical Society B 67, 301-320.",
        .parameters =
            {number_parameter("alpha", "", "a penalty of *")
                 .within(0, 1e100)
                 .simplest(Parameter::Simpler::higher)
                 .instead_of("alpha_share"),
             number_parameter("alpha_share", "geom(1e-4,1,17)", "a penalty of * times the least that leaves no feature")
                 .within(0, 1)
                 .going_on("geom(1e-10,1e-5,6)")
                 .simplest(Parameter::Simpler::higher),
             number_parameter("l1", "0.5", "an L1 share of *").within(0, 1).simplest(Parameter::Simpler::higher),
             balance_parameter(), probability_parameter()},
        .make_model = penalised::make_enet,
        .is_logistic = true};
}

}  // namespace foldspan::models
