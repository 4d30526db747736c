#pragma once

#include "models/linear/fast_path.hpp"
#include "models/products/column_products.hpp"

namespace foldspan::models::linear {

struct Solved {
    Coefficients coefficients;  ///< A model for each candidate that the fit wants.
    std::vector<bool> trusted;
};

/// From the products of the fit's training rows, which are used up. `features` are the shared ones. With `may_refine`,
/// ridge goes back to the fit's rows of the problem's features for the solutions that its guard rejects.
Solved solve_products(const Problem& problem, const CrossProducts& products, Selection features, const Fit& fit,
                      bool may_refine);

/// See OffersUnlisted. It borrows all its arguments, and hands to `ordinary` the jobs that it cannot vouch for.
std::unique_ptr<Prepared> prepare_unlisted(const Problem& problem, const ColumnProducts& shared, const Labels& labels,
                                           bool by_units, const Prepared& ordinary);

}  // namespace foldspan::models::linear
