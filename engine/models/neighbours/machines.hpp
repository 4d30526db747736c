#pragma once

#include "models/neighbours/distances.hpp"
#include "models/neighbours/libsvm.hpp"

#include <foldspan/plan.hpp>

namespace foldspan::models::neighbours {

struct SvmOptions {
    double c = 1;
    bool relative_c =
        false;         ///< It is for targets, and with the linear kernel for rows, of unit variance. So is epsilon.
    double gamma = 0;  ///< 0 for the linear kernel.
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
