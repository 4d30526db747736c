#pragma once

#include "models/penalised/cases.hpp"

namespace foldspan::models::penalised {

/// The weighted loss of linear scores, at one point: half the squared error, or for classes the log loss.
class Loss {
public:
    /// Borrows its arguments. It starts where all scores are 0.
    Loss(const Algebra& algebra, const Block& columns, std::span<const double> targets, std::span<const double> weights,
         std::size_t classes);

    [[nodiscard]] double value() const { return value_; }
    [[nodiscard]] std::size_t scores() const { return scores_.rows(); }
    [[nodiscard]] const Block& columns() const { return columns_; }
    [[nodiscard]] std::span<const double> weights() const { return weights_; }
    /// A row for each score, with an entry for each case.
    [[nodiscard]] const Dense& probabilities() const { return probabilities_; }
    /// The second derivative for each case, by one score.
    [[nodiscard]] std::vector<double> curvature(std::size_t score) const;
    /// For each case, a square matrix B whose B B' holds all second derivatives. Entry (a, b) is in row a * scores() +
    /// b.
    [[nodiscard]] Dense curvature_roots() const;

    /// These take and give a row for each score, with an entry for each column.
    [[nodiscard]] Dense gradient() const { return by_columns(slopes_); }
    [[nodiscard]] Dense hessian_times(const Dense& direction) const;

    /// Moves along `direction` by the longest of 1, 1/2, 1/4 and so on that lowers the loss plus `penalty` enough, and
    /// returns that length. `promise` is the fall that the whole step would bring if the loss were linear.
    double step(const Dense& direction, double promise, const std::function<double(double length)>& penalty);

    /// From a number for each column to one for each case, and back, for each score.
    [[nodiscard]] Dense by_cases(const Dense& coefficients) const;
    [[nodiscard]] Dense by_columns(const Dense& values) const;

private:
    void evaluate();

    const Algebra& algebra_;
    Block columns_;
    std::span<const double> targets_;
    std::span<const double> weights_;
    std::size_t classes_;
    Dense scores_;
    Dense probabilities_;
    Dense slopes_;  ///< Of the loss, by each score of each case.
    double value_ = 0;
};

}  // namespace foldspan::models::penalised
