#include "models/neighbours/machines.hpp"

#include "models/core/training.hpp"
#include "models/steps/moments.hpp"

#include <cmath>

namespace foldspan::models::neighbours {
namespace {

/// `target_of` gives nothing for a row that has no part in it.
SvmProblem problem_of(const Labels& labels, const Split& split,
                      const std::function<std::optional<double>(double)>& target_of) {
    SvmProblem problem;
    for (Index i = 0; i < split.train.size(); ++i) {
        if (const std::optional<double> target = target_of(labels.targets[split.train[i]])) {
            problem.members.insert(problem.members.end(), split.counts[i], i);
            problem.targets.resize(problem.members.size(), *target);
        }
    }
    return problem;
}

/// The targets are solved for in units of their deviation, so that the tolerance means the same in any unit.
Machine train_values(const SvmRows& rows, const Labels& labels, const Split& split, const SvmOptions& options, double c,
                     Context& context) {
    SvmProblem problem = problem_of(labels, split, [](double target) { return target; });
    const ColumnMoments moments = column_moments({problem.targets.data(), problem.targets.size(), 1},
                                                 std::vector<Index>(problem.targets.size(), 1));
    const double spread = moments.variances[0] > 0 ? std::sqrt(moments.variances[0]) : 1;
    std::ranges::transform(problem.targets, problem.targets.begin(),
                           [&](double target) { return (target - moments.means[0]) / spread; });
    problem.c = c / (options.relative_c ? 1 : spread);
    problem.epsilon = options.epsilon / (options.relative_c ? 1 : spread);
    Machine machine = rows.solve(problem, context);
    std::ranges::transform(machine.duals, machine.duals.begin(), [&](double dual) { return spread * dual; });
    machine.intercept = moments.means[0] + spread * machine.intercept;
    return machine;
}

}  // namespace

void Machines::predict(const Algebra& algebra, std::span<const double> kernel, std::span<double> out) const {
    const auto margin_of = [&](std::size_t machine) {
        return intercepts[machine] + algebra.dot(duals[machine].data(), kernel.data(), kernel.size());
    };
    if (out.size() <= 2) {
        const double margin = margin_of(0);
        out.front() = -margin;
        out.back() = margin;
        return;
    }
    std::ranges::fill(out, 0);
    std::vector<double> margins(out.size());
    for (std::size_t second = 1, machine = 0; second < out.size(); ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            const double margin = margin_of(machine++);
            ++out[margin > 0 ? second : first];
            margins[second] += margin;
            margins[first] -= margin;
        }
    }
    std::ranges::transform(out, margins, out.begin(),
                           [](double wins, double sum) { return wins + sum / (3 * (std::abs(sum) + 1)); });
}

Machines train_machines(const SvmRows& rows, const Labels& labels, const Split& split, const SvmOptions& options,
                        double variance, Context& context) {
    Machines machines{options.gamma_for(variance), Matrix(Machines::count_for(labels.classes), split.train.size()), {}};
    const auto add = [&](const Machine& machine) {
        std::ranges::copy(machine.duals, machines.duals[machines.intercepts.size()].begin());
        machines.intercepts.push_back(machine.intercept);
    };
    const double c = options.c / (options.relative_c && options.gamma == 0 && variance > 0 ? variance : 1);
    const std::vector<double> weights = class_weights(labels, split, options.balance);
    if (labels.classes == 0) {
        add(train_values(rows, labels, split, options, c, context));
    }
    for (std::size_t second = 1; second < labels.classes; ++second) {
        for (std::size_t first = 0; first < second; ++first) {
            if (weights[first] == 0 || weights[second] == 0) {
                // A class that the training rows lack loses to any other.
                add({{}, weights[second] > 0 ? 1.0 : -1.0});
                continue;
            }
            SvmProblem problem = problem_of(labels, split, [&](double target) -> std::optional<double> {
                const auto label = static_cast<std::size_t>(target);
                const double sign = label == second ? 1 : -1;
                return label == first || label == second ? std::optional(sign) : std::nullopt;
            });
            problem.c = c;
            problem.negative_weight = weights[first];
            problem.positive_weight = weights[second];
            add(rows.solve(problem, context));
        }
    }
    return machines;
}

}  // namespace foldspan::models::neighbours
