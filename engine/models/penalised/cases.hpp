#pragma once

#include "kernels/decompositions.hpp"
#include "models/products/column_products.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

namespace foldspan::models::penalised {

/// The training rows of one fit, as the solvers take them. It borrows its arguments.
struct Cases {
    /// `feature_count` is the number of columns that `rows` stand for before the covariates; they may hold fewer.
    Cases(const Algebra& algebra, Features rows, const Labels& labels, const Split& split, bool balance,
          std::size_t feature_count, std::size_t covariates);

    [[nodiscard]] std::size_t size() const { return weights.size(); }
    [[nodiscard]] std::size_t cols() const { return centre.size(); }
    /// Two classes need one score, that of the second against the first.
    [[nodiscard]] std::size_t scores() const { return present.size() > 2 ? present.size() : 1; }

    Features rows;
    const Labels& labels;
    const Split& split;
    std::size_t features;
    std::size_t penalised;  ///< The columns before the covariates.

    std::vector<Index> present;   ///< The classes that the rows have.
    std::vector<double> targets;  ///< Values, or places in `present`.
    std::vector<double> weights;
    double total = 0;  ///< Of the weights.
    std::vector<double> centre;
    Dense columns;                ///< A row for each centred column, and a last one of ones.
    std::vector<double> squares;  ///< Of each of those, weighted.
    double trace = 0;             ///< The sum of those of the penalised columns.
};

/// A row for each of Cases::scores(): its slopes on the centred columns, then its intercept.
using Solution = Dense;

/// From a row for each class that is present.
Solution as_solution(Dense by_class);

/// The upper triangle of the weighted products of some rows of `vectors`, or of all if none are named.
Dense weighted_products(const Algebra& algebra, const Block& vectors, std::span<const double> weights,
                        std::span<const Index> which = {});

/// A few weighted rows that stand for many. They have the same means and products within each class, or for values the
/// same products with the target, and so give the same fit to a model that needs nothing else.
struct StandIns {
    Matrix rows;  ///< About the shared centre, and times the factors.
    std::vector<double> targets{};
    std::vector<double> weights{};
    std::vector<double> factors{};

    /// Nothing if the guard rejects them.
    static std::optional<StandIns> of(const Algebra& algebra, const RowSums& sums, std::size_t classes,
                                      const SharedDesign& design, Divisor divisor);
};

}  // namespace foldspan::models::penalised
