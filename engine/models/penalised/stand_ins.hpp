#pragma once

#include "models/products/column_products.hpp"

namespace foldspan::models::penalised {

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
