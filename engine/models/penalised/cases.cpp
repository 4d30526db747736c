#include "models/penalised/cases.hpp"

#include "models/core/jobs.hpp"

namespace foldspan::models::penalised {

Cases::Cases(const Algebra& algebra, Features all_rows, const Labels& all_labels, const Split& its_split, bool balance,
             std::size_t feature_count, std::size_t covariates)
    : rows(all_rows),
      labels(all_labels),
      split(its_split),
      features(feature_count),
      penalised(rows.cols - covariates),
      targets(gather(labels.targets, split.train)),
      columns(rows.cols + 1, split.train.size()) {
    const RowWeights weighted(labels, split, balance);
    weights = weighted.weights();
    total = weighted.total();
    present = indices_where(labels.classes, [&](Index label) { return weighted.class_factors()[label] > 0; });
    for (std::size_t i = 0; !present.empty() && i < size(); ++i) {
        const auto label = static_cast<Index>(targets[i]);
        // A class that is absent may still have rows without weight.
        targets[i] = static_cast<double>(std::lower_bound(present.begin(), present.end() - 1, label) - present.begin());
    }

    centre = column_means(algebra, select_rows(kernels::centred(rows, nullptr), split.train, weights.data()), total);
    const Selection centred = select_rows(kernels::centred(rows, centre.data()), split.train);
    algebra.copy_transposed(centred, columns.block().rows_from(0, cols()));
    std::fill_n(columns[cols()], size(), 1.0);
    squares = column_sums(algebra, select_rows(centred, split.train, weights.data())).squares;
    require_finite_squares(sum_over(squares, std::identity()));
    trace = sum_over(std::span(squares).first(penalised), std::identity());
    squares.push_back(total);
    // No penalty would settle the slope of a covariate that the others explain, such as the last level of a category.
    std::vector<std::vector<double>> basis;
    for (std::size_t col = penalised; col < cols(); ++col) {
        if (!kernels::extend_basis(algebra, basis, mapped(size(), [&](std::size_t i) {
                                       return std::sqrt(weights[i]) * columns[col][i];
                                   }))) {
            std::fill_n(columns[col], size(), squares[col] = 0);
        }
    }
}

Solution as_solution(Dense by_class) {
    if (by_class.rows() != 2) {
        return by_class;
    }
    Solution difference(1, by_class.cols());
    std::transform(by_class[1], by_class[1] + by_class.cols(), by_class[0], difference[0], std::minus<>());
    return difference;
}

Dense weighted_products(const Algebra& algebra, const Block& vectors, std::span<const double> weights,
                        std::span<const Index> which) {
    const std::vector<double> zeros(vectors.cols);
    std::vector<double> roots = mapped(weights, [](double weight) { return std::sqrt(weight); });
    Selection all = kernels::centred(vectors, zeros.data());
    all.factors = roots.data();
    const Selection chosen = which.empty() ? all : select_rows(all, which);
    Dense products(chosen.count, chosen.count);
    algebra.add_row_products(chosen, products.block());
    return products;
}

}  // namespace foldspan::models::penalised
