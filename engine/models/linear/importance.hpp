#pragma once

#include "models/linear/algebra.hpp"

namespace foldspan::models::linear {

/// A number for each column, or none.
struct Importance {
    std::vector<double> vip;
    std::vector<double> selectivity_ratio;
};

/// Sums the importance of a PLS model's columns, component by component.
class PlsImportance {
public:
    /// `squares` holds each column's sum of squares about its mean. Components after the first `count` are ignored.
    PlsImportance(double count, std::size_t targets, std::vector<double> squares);

    /// A component whose scores have this sum of squares, and these regressions of the columns and the targets on them.
    void add(const Algebra& algebra, const double* weight, const double* loading, const double* target_loadings,
             double squares);
    [[nodiscard]] Importance take(const Algebra& algebra);

private:
    double wanted_;
    std::vector<double> squares_;
    std::vector<double> shares_;  ///< Of each column in the targets' explained sum of squares.
    Dense products_;              ///< Of each fitted target with the columns, and then with the fitted targets.
};

}  // namespace foldspan::models::linear
