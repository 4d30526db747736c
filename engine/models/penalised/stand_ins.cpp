#include "kernels/symmetric.hpp"
#include "models/penalised/cases.hpp"

namespace foldspan::models::penalised {

// Each class is one heavy row at its mean. The rows of Cholesky's factor of the products within the classes stand on
// either side of the largest class's mean.
std::optional<StandIns> StandIns::of(const Algebra& algebra, const RowSums& sums, std::size_t classes,
                                     const SharedDesign& design, Divisor divisor) {
    const std::size_t cols = sums.values.size();
    const std::size_t groups = sums.by_group.rows();
    const double mean_amount = sums.by_group[0][cols] / sums.weight;
    StandIns few{Matrix(groups + 2 * cols, cols), first_indices<double>(groups)};
    Dense system(cols, cols + 1);
    for (std::size_t col = 0; col < cols; ++col) {
        std::copy_n(sums.products[col], cols, system[col]);
        system[col][cols] = sums.by_group[0][col] - mean_amount * sums.values[col];
    }
    for (std::size_t group = 0; group < groups; ++group) {
        const double* own = classes > 0 ? sums.by_group[group] : sums.values.data();
        const double weight = few.weights.emplace_back(classes > 0 ? own[cols] : sums.weight);
        for (std::size_t col = 0; weight > 0 && col < cols; ++col) {
            few.rows[group][col] = own[col] / weight;
            algebra.add_scaled(system[col], -few.rows[group][col], own, cols);
        }
    }
    const auto has_digits = [&](std::size_t col) {
        return is_trusted(std::pow(system[col][col], 2), sums.products[col][col]);
    };
    std::optional<std::vector<double>> factors = sums.factors(design, divisor);
    if (!factors || !kernels::cholesky(algebra, system.block()) ||
        !std::ranges::all_of(first_indices(cols), has_digits)) {
        return std::nullopt;
    }
    // They take half of that class's weight.
    const auto largest = static_cast<std::size_t>(std::ranges::max_element(few.weights) - few.weights.begin());
    const double each = (few.weights[largest] /= 2) / static_cast<double>(2 * cols);
    few.weights.resize(few.rows.rows(), each);
    few.targets[0] += classes > 0 ? 0 : sums.origin + mean_amount;
    for (std::size_t i = 0; i < 2 * cols; ++i) {
        const double side = (i < cols ? 1 : -1) / std::sqrt(2 * each);
        const std::size_t col = i % cols;
        std::ranges::copy(few.rows[largest], few.rows[groups + i].begin());
        algebra.add_scaled(&few.rows[groups + i][col], side, system[col] + col, cols - col);
        few.targets.push_back(few.targets[largest] + (classes > 0 ? 0 : side * system[col][cols]));
    }
    few.factors = std::move(*factors);
    for (std::size_t row = 0; row < few.rows.rows(); ++row) {
        std::ranges::transform(few.rows[row], few.factors, few.rows[row].begin(), std::multiplies<>());
    }
    return few;
}

}  // namespace foldspan::models::penalised
