#include "models/penalised/cases.hpp"

#include "kernels/symmetric.hpp"

#include <numbers>

namespace foldspan::models::penalised {

// Each class is one heavy row at its mean. The rows of Cholesky's factor of the products within the classes stand on
// either side of the largest class's mean.
std::optional<StandIns> StandIns::of(const Algebra& algebra, const RowSums& sums, double total, std::size_t classes,
                                     const Selection& features, Divisor divisor) {
    const std::size_t cols = features.cols;
    const std::size_t groups = sums.by_group.rows();
    const double amounts = sums.by_group[0][cols];
    StandIns few{
        Matrix(groups + 2 * cols, cols), first_indices<double>(groups), {{}, std::vector<Index>(groups + 2 * cols, 1)}};
    std::vector<Index>& counts = few.split.counts;
    Dense system(cols, cols + 1);
    for (std::size_t col = 0; col < cols; ++col) {
        std::copy_n(sums.products[col], cols, system[col]);
        const double mean = sums.values[col] / total;
        system[col][cols] = sums.by_group[0][col] - amounts * mean;
        few.factors.push_back(divisor == Divisor::none ? 1
                                                       : scale_factor(features.centre[col] + mean,
                                                                      system[col][col] / total - mean * mean, divisor));
    }
    for (std::size_t group = 0; group < groups; ++group) {
        const double* own = classes > 0 ? sums.by_group[group] : sums.values.data();
        counts[group] = static_cast<Index>(classes > 0 ? own[cols] : total);
        for (std::size_t col = 0; counts[group] > 0 && col < cols; ++col) {
            few.rows[group][col] = own[col] / counts[group];
            algebra.add_scaled(system[col], -few.rows[group][col], own, cols);
        }
    }
    const auto largest = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
    const auto has_digits = [&](std::size_t col) {
        return is_trusted(std::pow(system[col][col], 2), sums.products[col][col]);
    };
    if (counts[largest] <= 2 * cols || !kernels::cholesky(algebra, system.block()) ||
        !std::ranges::all_of(first_indices(cols), has_digits)) {
        return std::nullopt;
    }
    counts[largest] -= static_cast<Index>(2 * cols);
    few.targets[0] += classes > 0 ? 0 : sums.origin + amounts / total;
    for (std::size_t i = 0; i < 2 * cols; ++i) {
        const double side = (i < cols ? 1 : -1) / std::numbers::sqrt2;
        const std::size_t col = i % cols;
        std::ranges::copy(few.rows[largest], few.rows[groups + i].begin());
        algebra.add_scaled(&few.rows[groups + i][col], side, system[col] + col, cols - col);
        few.targets.push_back(few.targets[largest] + (classes > 0 ? 0 : side * system[col][cols]));
    }
    for (std::size_t row = 0; row < few.rows.rows(); ++row) {
        std::ranges::transform(few.rows[row], few.factors, few.rows[row].begin(), std::multiplies<>());
    }
    few.split.train = indices_where(counts.size(), [&](Index row) { return counts[row] > 0; });
    std::erase(counts, 0U);
    return few;
}

}  // namespace foldspan::models::penalised
