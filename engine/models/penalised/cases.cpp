#include "models/penalised/cases.hpp"

#include "models/core/jobs.hpp"
#include "models/core/training.hpp"

namespace foldspan::models::penalised {

Cases::Cases(const Algebra& algebra, Features all_rows, const Labels& all_labels, const Split& its_split, bool balance,
             std::size_t feature_count)
    : rows(all_rows),
      labels(all_labels),
      split(its_split),
      features(feature_count),
      targets(gather(labels.targets, split.train)),
      columns(rows.cols + 1, split.train.size()) {
    const RowWeights weighted(labels, split, balance);
    weights = weighted.weights();
    total = weighted.total();
    present = indices_where(labels.classes, [&](Index label) { return weighted.class_factors()[label] > 0; });
    for (std::size_t i = 0; !present.empty() && i < size(); ++i) {
        const auto label = static_cast<Index>(targets[i]);
        targets[i] = static_cast<double>(std::ranges::lower_bound(present, label) - present.begin());
    }

    centre = column_means(algebra, kernels::select_rows(kernels::centred(rows, nullptr), split.train, weights.data()),
                          total);
    const kernels::Selection centred = kernels::select_rows(kernels::centred(rows, centre.data()), split.train);
    algebra.copy_transposed(centred, columns.block().rows_from(0, cols()));
    std::fill_n(columns[cols()], size(), 1.0);
    squares = column_sums(algebra, kernels::select_rows(centred, split.train, weights.data())).squares;
    trace = std::accumulate(squares.begin(), squares.end(), 0.0);
    squares.push_back(total);
    require_finite_squares(trace);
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
    kernels::Selection all = kernels::centred(vectors, zeros.data());
    all.factors = roots.data();
    const kernels::Selection chosen = which.empty() ? all : kernels::select_rows(all, which);
    Dense products(chosen.count, chosen.count);
    algebra.add_row_products(chosen, products.block());
    return products;
}

}  // namespace foldspan::models::penalised
