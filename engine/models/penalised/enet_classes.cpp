#include "kernels/symmetric.hpp"
#include "models/penalised/enet_steps.hpp"
#include "models/products/row_products.hpp"

namespace foldspan::models::penalised {
namespace {

/// A variable that is not 0.
struct Member {
    Index column;
    double value;
    double penalty;
};

/// Those of one class, and the inverse of their Hessian.
struct ClassSupport {
    std::vector<Member> members;
    Dense inverse;
};

ClassSupport support_of(const Algebra& algebra, const ScoreBlock& block) {
    const auto& [columns, lasso] = block;
    const std::vector<Index> places = indices_where(columns.size(), [&](Index i) { return lasso.point[i] != 0; });
    Dense hessian = part_of(lasso.hessian, places, places);
    for (std::size_t i = 0; i < places.size(); ++i) {
        hessian[i][i] *= 1 + 1e-10;
    }
    return {mapped(places, [&](Index i) { return Member{columns[i], lasso.point[i], lasso.penalties[i]}; }),
            kernels::shifted_inverse(algebra, hessian.block(), 0)};
}

/// It is 0 off the supports, which keeps conjugate gradients on them.
Dense preconditioned(const Algebra& algebra, std::span<const ClassSupport> supports, double l2, const Dense& residual) {
    Dense out(residual.rows(), residual.cols());
    // Only the penalty resists a change of a column's slope in all classes alike, which no class's own Hessian knows.
    std::vector<std::size_t> classes(residual.cols());
    for (const ClassSupport& support : supports) {
        std::ranges::for_each(support.members, [&](const Member& member) { ++classes[member.column]; });
    }
    std::vector<double> common(residual.cols());
    for (std::size_t col = 0; l2 > 0 && col + 1 < common.size(); ++col) {
        const double sum = sum_over(supports.size(), [&](std::size_t score) { return residual[score][col]; });
        common[col] = classes[col] == supports.size() ? sum / (l2 * static_cast<double>(supports.size())) : 0;
    }
    for (std::size_t score = 0; score < supports.size(); ++score) {
        const auto& [members, inverse] = supports[score];
        const std::vector<double> own =
            mapped(members, [&](const Member& member) { return residual[score][member.column]; });
        for (std::size_t i = 0; i < inverse.rows(); ++i) {
            out[score][members[i].column] = algebra.dot(inverse[i], own.data(), own.size()) + common[members[i].column];
        }
    }
    return out;
}

/// Solves each class's block in turn, given the steps of those before.
void sweep(const Algebra& algebra, const Loss& loss, std::span<ScoreBlock> blocks, Dense& direction) {
    const std::size_t cases = loss.columns().cols;
    std::vector<double> mean(cases);  // Of the changes of each case's scores, by their probabilities, times its weight.
    for (std::size_t score = 0; score < blocks.size(); ++score) {
        auto& [columns, lasso] = blocks[score];
        const double* probabilities = loss.probabilities()[score];
        const std::vector<double> pulls = mapped(cases, [&](std::size_t i) { return probabilities[i] * mean[i]; });
        for (std::size_t i = 0; i < columns.size(); ++i) {
            lasso.gradient[i] -= algebra.dot(loss.columns()[columns[i]], pulls.data(), cases);
        }
        const std::vector<double> start = lasso.point;
        minimise(algebra, lasso);
        std::vector<double> changes(cases);
        for (std::size_t i = 0; i < columns.size(); ++i) {
            direction[score][columns[i]] = lasso.point[i] - start[i];
            algebra.add_scaled(changes.data(), lasso.point[i] - start[i], loss.columns()[columns[i]], cases);
        }
        for (std::size_t i = 0; i < cases; ++i) {
            mean[i] += loss.weights()[i] * probabilities[i] * changes[i];
        }
    }
}

}  // namespace

Dense direction_by_classes(const Algebra& algebra, const Loss& loss, std::span<ScoreBlock> blocks,
                           const Dense& gradient, double l2) {
    const auto hessian = [&](const Dense& vectors) {
        Dense image = loss.hessian_times(vectors);
        add(algebra, image, l2, vectors, gradient.cols() - 1);
        return image;
    };
    Dense direction(gradient.rows(), gradient.cols());
    sweep(algebra, loss, blocks, direction);
    const std::vector<ClassSupport> supports =
        mapped(blocks, [&](const ScoreBlock& block) { return support_of(algebra, block); });
    const auto for_each_member = [&](const auto& visit) {
        for (std::size_t score = 0; score < supports.size(); ++score) {
            std::ranges::for_each(supports[score].members, [&](const Member& member) { visit(score, member); });
        }
    };
    Dense slopes = hessian(direction);
    add(algebra, slopes, 1, gradient);
    for_each_member([&](std::size_t score, const Member& one) {
        slopes[score][one.column] += std::copysign(one.penalty, one.value);
    });
    const Dense further =
        kernels::descend(algebra, hessian, std::bind_front(preconditioned, algebra, std::span(supports), l2), slopes,
                         1e-4, 40)
            .step;
    // A variable that would change its sign stops at 0, which may undo the gain of a long step.
    for (const double length : {1.0, 0.5, 0.25, 0.1, 0.03, 0.01}) {
        Dense step(further.rows(), further.cols());
        for_each_member([&](std::size_t score, const Member& one) {
            const double change = length * further[score][one.column];
            step[score][one.column] = one.penalty > 0 && change / one.value < -1 ? -one.value : change;
        });
        if (dot(algebra, step, slopes) + dot(algebra, step, hessian(step)) / 2 < 0) {
            add(algebra, direction, 1, step);
            break;
        }
    }
    return direction;
}

}  // namespace foldspan::models::penalised
