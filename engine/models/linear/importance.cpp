#include "models/linear/importance.hpp"

#include <foldspan/metric.hpp>

#include <cmath>
#include <numeric>

namespace foldspan::models::linear {
namespace {

/// What is left of a sum of squares below this share of it is rounding.
constexpr double rounding_share = 1e-10;

}  // namespace

PlsImportance::PlsImportance(double count, std::size_t targets, std::vector<double> squares)
    : wanted_(count),
      squares_(std::move(squares)),
      shares_(squares_.size()),
      products_(targets, squares_.size() + targets) {}

void PlsImportance::add(const Algebra& algebra, const double* weight, const double* loading,
                        const double* target_loadings, double squares) {
    if (wanted_-- < 1) {
        return;
    }
    const std::size_t cols = squares_.size();
    const std::size_t targets = products_.rows();
    const double explained =
        squares * algebra.dot(target_loadings, target_loadings, targets) / algebra.dot(weight, weight, cols);
    for (std::size_t col = 0; col < cols; ++col) {
        shares_[col] += explained * weight[col] * weight[col];
    }
    for (std::size_t target = 0; target < targets; ++target) {
        algebra.add_scaled(products_[target], squares * target_loadings[target], loading, cols);
        algebra.add_scaled(products_[target] + cols, squares * target_loadings[target], target_loadings, targets);
    }
}

Importance PlsImportance::take(const Algebra& algebra) {
    const std::size_t cols = squares_.size();
    const double total = std::accumulate(shares_.begin(), shares_.end(), 0.0);
    // Elimination gives the sum of squares that the fitted targets explain of each column.
    std::vector<double> explained(cols);
    for (std::size_t target = 0; target < products_.rows(); ++target) {
        const double* row = products_[target];
        const double pivot = row[cols + target];
        if (pivot <= rounding_share * total) {
            continue;
        }
        for (std::size_t col = 0; col < cols; ++col) {
            explained[col] += row[col] * row[col] / pivot;
        }
        for (std::size_t later = target + 1; later < products_.rows(); ++later) {
            algebra.add_scaled(products_[later], -row[cols + later] / pivot, row, products_.cols());
        }
    }
    for (std::size_t col = 0; col < cols; ++col) {
        const double rest = squares_[col] - explained[col];
        explained[col] = rest > rounding_share * squares_[col] ? explained[col] / rest : undefined;
        shares_[col] = std::sqrt(static_cast<double>(cols) * shares_[col] / total);
    }
    return {std::move(shares_), std::move(explained)};
}

}  // namespace foldspan::models::linear
