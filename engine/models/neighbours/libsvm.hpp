#pragma once

#include "models/neighbours/distances.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

struct svm_node;  // NOLINT(readability-identifier-naming)

namespace foldspan::models::neighbours {

/// Turns each squared distance d into its kernel: exp(-gamma d), or for gamma = 0 the linear one. That is -d / 2,
/// which differs from the product of two rows only by terms that the intercept takes up.
void to_kernels(std::span<double> distances, double gamma, CpuLevel cpu);

/// f(x) is the intercept plus the sum of each training row's dual coefficient times its kernel with x.
struct Machine {
    std::vector<double> duals;
    double intercept = 0;
};

/// One problem over some of the training rows.
struct SvmProblem {
    std::vector<Index> members;   ///< A row is listed once for each of its copies.
    std::vector<double> targets;  ///< Values, or -1 and 1.
    double c = 1;
    std::optional<double> epsilon{};  ///< Set for values.
    std::vector<double> weights{};    ///< Of the members; empty where all are 1.
    double negative_weight = 1;
    double positive_weight = 1;

    /// What multiplies a member's loss.
    [[nodiscard]] double weight(std::size_t member) const {
        return (epsilon || targets[member] > 0 ? positive_weight : negative_weight) *
               (weights.empty() ? 1 : weights[member]);
    }
};

/// Both solvers' measure of how far the optimality conditions are from holding, in units of the margin.
inline constexpr double svm_tolerance = 1e-6;

/// The duals of the members, for a problem with weights, which LIBSVM does not take. `kernel` gives that of one member
/// with all. Nothing if it does not converge.
std::optional<std::vector<double>> solve_weighted(const SvmProblem& problem,
                                                  const std::function<std::vector<double>(std::size_t)>& kernel,
                                                  const Context& context);

/// Training rows in the form that LIBSVM solves.
class SvmRows {
public:
    /// With the whole kernel, from the squared `distances` among these `rows`.
    SvmRows(const Matrix& distances, std::span<const Index> rows, double gamma, CpuLevel cpu);
    /// For more rows than that would fit. LIBSVM then computes the kernel as it needs it.
    SvmRows(Rows features, double gamma);
    ~SvmRows();
    SvmRows(const SvmRows&) = delete;
    SvmRows& operator=(const SvmRows&) = delete;

    /// Throws Error if it does not converge.
    [[nodiscard]] Machine solve(const SvmProblem& problem, Context& context) const;

private:
    /// As LIBSVM sees it, which is in single precision.
    [[nodiscard]] std::vector<double> kernel_of(Index row, std::span<const Index> members) const;
    [[nodiscard]] Machine solve_by_libsvm(const SvmProblem& problem, Context& context) const;

    std::size_t rows_;
    std::size_t stride_;
    int kernel_;
    double gamma_;
    AlignedVector<svm_node> nodes_;
};

struct SvmOptions {
    double c = 1;
    /// It is for targets, and with the linear kernel for rows, of unit variance. So is epsilon.
    bool relative_c = false;
    double gamma = 0;             ///< 0 for the linear kernel.
    bool relative_gamma = false;  ///< It is for rows of unit variance.
    double epsilon = 0.1;
    bool balance = false;

    /// For rows whose features' variances have this sum.
    [[nodiscard]] double gamma_for(double variance) const {
        return relative_gamma && variance > 0 ? gamma / variance : gamma;
    }
};

/// One machine for values, or one for each pair of classes: the second against the first, then the third against each
/// of them, and so on.
struct Machines {
    double gamma = 0;
    Matrix duals;  ///< A row for each machine.
    std::vector<double> intercepts;

    static std::size_t count_for(std::size_t outputs) { return std::max<std::size_t>(outputs * (outputs - 1) / 2, 1); }

    /// From a row's kernel with each training row. Beyond two classes, a class's score is its number of wins, and its
    /// summed margins break ties.
    void predict(const Algebra& algebra, std::span<const double> kernel, std::span<double> out) const;
};

/// `rows` are the training rows of `split`, whose features' variances have the sum `variance`.
Machines train_machines(const SvmRows& rows, const Labels& labels, const Split& split, const SvmOptions& options,
                        double variance, Context& context);

}  // namespace foldspan::models::neighbours
