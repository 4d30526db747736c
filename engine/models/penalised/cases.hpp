#pragma once

#include "kernels/gradients.hpp"
#include "models/products/column_products.hpp"

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

namespace foldspan::models::penalised {

/// The training rows of one fit, as the solvers take them. It borrows its arguments.
struct Cases {
    /// `features` is the number of columns that `rows` stand for, which they may hold in fewer.
    Cases(const Algebra& algebra, Features rows, const Labels& labels, const Split& split, bool balance,
          std::size_t feature_count);

    [[nodiscard]] std::size_t size() const { return weights.size(); }
    [[nodiscard]] std::size_t cols() const { return centre.size(); }
    /// Two classes need one score, that of the second against the first.
    [[nodiscard]] std::size_t scores() const { return present.size() > 2 ? present.size() : 1; }

    Features rows;
    const Labels& labels;
    const Split& split;
    std::size_t features;

    std::vector<Index> present;   ///< The classes that the rows have.
    std::vector<double> targets;  ///< Values, or places in `present`.
    std::vector<double> weights;
    double total = 0;  ///< Of the weights.
    std::vector<double> centre;
    Dense columns;                ///< A row for each centred column, and a last one of ones.
    std::vector<double> squares;  ///< Of each of those, weighted.
    double trace = 0;             ///< Their sum, without the ones.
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
    Split split{};
    std::vector<double> factors{};

    /// From the sums of `total` rows. Nothing if the guard rejects them.
    static std::optional<StandIns> of(const Algebra& algebra, const RowSums& sums, double total, std::size_t classes,
                                      const Selection& features, Divisor divisor);
};

}  // namespace foldspan::models::penalised
