#include "models/neighbours/libsvm.hpp"

#include "base/text.hpp"
#include "kernels/elementwise.hpp"
#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

#include <svm.h>

#include <utility>

namespace foldspan::models::neighbours {
namespace {

constexpr double cache_megabytes = 100;
constexpr const char* unconverged = "svm did not converge; put scale in front of it, or lower c";

/// LIBSVM tells of its progress only by printing: a dot now and then, and at the end its iterations.
struct Watch {
    const Context* context = nullptr;
    double iterations = 0;
};

Watch& watch() {
    thread_local Watch current;
    return current;
}

void listen(const char* printed) {
    if (watch().context == nullptr) {
        return;
    }
    // It has no other way to be stopped. The solver's arrays are then not freed, which is a few numbers a row.
    if (watch().context->stop.stop_requested()) {
        watch() = {};
        throw Stopped();
    }
    constexpr std::string_view mark = "#iter = ";
    const std::string_view text = printed;
    if (const std::size_t at = text.find(mark); at != std::string_view::npos) {
        const std::string_view number = text.substr(at + mark.size());
        watch().iterations = to_number(number.substr(0, number.find('\n'))).value_or(0);
    }
}

struct Destroy {
    void operator()(svm_model* model) const { svm_free_and_destroy_model(&model); }
};

std::unique_ptr<svm_model, Destroy> train(const svm_problem& problem, const svm_parameter& parameter,
                                          Context& context) {
    [[maybe_unused]] static const bool is_heard = (svm_set_print_string_function(listen), true);
    context.throw_if_stopped();
    watch() = {&context};
    std::unique_ptr<svm_model, Destroy> model(svm_train(&problem, &parameter));
    constexpr double its_limit = 1e7;
    refuse_if(std::exchange(watch(), {}).iterations >= std::max(its_limit, 100.0 * problem.l), "{}", unconverged);
    return model;
}

/// The intercept that gives the least loss to these sums of duals times kernels. Where all support vectors are at their
/// bounds, a range of intercepts does, and its middle is taken. LIBSVM does so too, but jumps to an end of the range if
/// rounding leaves one dual just off its bound.
double steady_intercept(const SvmProblem& problem, std::span<const double> sums) {
    std::vector<std::pair<double, double>> kinks;  // Where the loss bends, and by how much.
    double slope = 0;
    for (std::size_t i = 0; i < problem.members.size(); ++i) {
        const double residual = problem.targets[i] - sums[i];
        const double weight = problem.weight(i);
        kinks.emplace_back(residual - problem.epsilon.value_or(0), weight);
        if (problem.epsilon) {
            kinks.emplace_back(residual + *problem.epsilon, weight);
        }
        slope -= problem.epsilon || problem.targets[i] > 0 ? weight : 0;
    }
    std::ranges::sort(kinks);
    const double flat = -1e-10 * slope;
    std::size_t kink = 0;
    while ((slope += kinks[kink].second) < -flat) {
        ++kink;
    }
    return slope <= flat && kink + 1 < kinks.size() ? std::midpoint(kinks[kink].first, kinks[kink + 1].first)
                                                    : kinks[kink].first;
}

/// `target_of` gives nothing for a row that has no part in it.
SvmProblem problem_of(const Labels& labels, const Split& split,
                      const std::function<std::optional<double>(double)>& target_of) {
    SvmProblem problem;
    for (Index i = 0; i < split.train.size(); ++i) {
        const double weight = labels.weight(split.train[i]);
        if (const std::optional<double> target = target_of(labels.targets[split.train[i]]); target && weight > 0) {
            problem.members.insert(problem.members.end(), split.counts[i], i);
            problem.targets.resize(problem.members.size(), *target);
            problem.weights.resize(labels.weights.empty() ? 0 : problem.members.size(), weight);
        }
    }
    return problem;
}

/// The targets are solved for in units of their deviation, so that the tolerance means the same in any unit.
Machine train_values(const SvmRows& rows, const Labels& labels, const Split& split, const SvmOptions& options, double c,
                     Context& context) {
    SvmProblem problem = problem_of(labels, split, [](double target) { return target; });
    const ColumnMoments moments = column_moments({problem.targets.data(), problem.targets.size(), 1});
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

void to_kernels(std::span<double> distances, double gamma, CpuLevel cpu) {
    const double factor = gamma > 0 ? -gamma : -0.5;
    std::ranges::transform(distances, distances.begin(), [factor](double distance) { return factor * distance; });
    if (gamma > 0) {
        kernels::elementwise_kernels(cpu).exp(distances.data(), distances.size());
    }
}

SvmRows::SvmRows(const Matrix& distances, std::span<const Index> rows, double gamma, CpuLevel cpu)
    : rows_(rows.size()), stride_(rows_ + 2), kernel_(PRECOMPUTED), gamma_(gamma), nodes_(rows_ * stride_) {
    std::vector<double> kernel(rows_);
    for (std::size_t i = 0; i < rows_; ++i) {
        for (std::size_t j = i; j < rows_; ++j) {
            kernel[j] = j == i ? 0 : distances[rows[i]][rows[j]];
        }
        to_kernels(std::span(kernel).subspan(i), gamma, cpu);
        svm_node* row = &nodes_[i * stride_];
        row[0] = {0, static_cast<double>(i + 1)};
        for (std::size_t j = 0; j < rows_; ++j) {
            row[j + 1] = {static_cast<int>(j + 1), j < i ? nodes_[j * stride_ + i + 1].value : kernel[j]};
        }
        row[rows_ + 1].index = -1;
    }
}

SvmRows::SvmRows(Rows features, double gamma)
    : rows_(features.rows),
      stride_(features.cols + 1),
      kernel_(gamma > 0 ? RBF : LINEAR),
      gamma_(gamma),
      nodes_(rows_ * stride_) {
    for (std::size_t i = 0; i < rows_; ++i) {
        for (std::size_t col = 0; col < features.cols; ++col) {
            nodes_[i * stride_ + col] = {static_cast<int>(col + 1), features[i][col] - features[0][col]};
        }
        nodes_[i * stride_ + features.cols].index = -1;
    }
}

SvmRows::~SvmRows() = default;

Machine SvmRows::solve(const SvmProblem& problem, Context& context) const {
    const std::vector<Index>& members = problem.members;
    Machine machine{std::vector<double>(rows_)};
    if (problem.weights.empty()) {
        machine = solve_by_libsvm(problem, context);
    } else if (const auto duals =
                   solve_weighted(problem, [&](std::size_t i) { return kernel_of(members[i], members); }, context)) {
        for (std::size_t i = 0; i < members.size(); ++i) {
            machine.duals[members[i]] += (*duals)[i];
        }
    } else {
        throw Error(unconverged);
    }
    if (kernel_ == PRECOMPUTED || !problem.weights.empty()) {
        std::vector<double> sums(members.size());
        for (const Index row : indices_where(rows_, [&](Index own) { return machine.duals[own] != 0; })) {
            Algebra(context.cpu)
                .add_scaled(sums.data(), machine.duals[row], kernel_of(row, members).data(), sums.size());
        }
        machine.intercept = steady_intercept(problem, sums);
    }
    return machine;
}

Machine SvmRows::solve_by_libsvm(const SvmProblem& problem, Context& context) const {
    // Its interface has no const, but it writes to none of these.
    std::vector<svm_node*> rows =
        mapped(problem.members, [&](Index row) { return const_cast<svm_node*>(&nodes_[row * stride_]); });
    std::array labels{-1, 1};
    std::array weights{problem.negative_weight, problem.positive_weight};
    svm_parameter parameter{};
    parameter.svm_type = problem.epsilon ? EPSILON_SVR : C_SVC;
    parameter.kernel_type = kernel_;
    parameter.gamma = gamma_;
    parameter.cache_size = cache_megabytes;
    parameter.eps = svm_tolerance;
    parameter.C = problem.c;
    parameter.nr_weight = problem.epsilon ? 0 : 2;
    parameter.weight_label = labels.data();
    parameter.weight = weights.data();
    parameter.p = problem.epsilon.value_or(0);
    parameter.shrinking = 1;
    const auto model = train({static_cast<int>(rows.size()), const_cast<double*>(problem.targets.data()), rows.data()},
                             parameter, context);

    const double sign = problem.epsilon ? 1 : model->label[0];
    Machine machine{std::vector<double>(rows_), -sign * model->rho[0]};
    for (int i = 0; i < model->l; ++i) {
        const Index row = problem.members[static_cast<std::size_t>(model->sv_indices[i] - 1)];
        const double dual = sign * model->sv_coef[0][i];
        machine.duals[row] += dual;
        for (std::size_t col = 0; kernel_ == LINEAR && col + 1 < stride_; ++col) {
            machine.intercept += dual * std::pow(nodes_[row * stride_ + col].value, 2) / 2;
        }
    }

    return machine;
}

std::vector<double> SvmRows::kernel_of(Index row, std::span<const Index> members) const {
    const svm_node* own = &nodes_[row * stride_];
    return mapped(members, [&](Index other) -> double {
        if (kernel_ == PRECOMPUTED) {
            return static_cast<float>(own[other + 1].value);
        }
        const double distance = sum_over(stride_ - 1, [&](std::size_t col) {
            return std::pow(own[col].value - nodes_[other * stride_ + col].value, 2);
        });
        return gamma_ > 0 ? std::exp(-gamma_ * distance) : -distance / 2;
    });
}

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
    const std::vector<double> weights = RowWeights(labels, split, options.balance).class_factors();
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
