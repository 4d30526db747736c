#pragma once

#include "models/linear/fast_path.hpp"
#include "models/linear/ridge_system.hpp"

namespace foldspan::models::linear {

/// The slopes of PLS with each of these numbers of components, from X'X and Y'X. It adds to any `importance`.
Solutions tall_pls(const Algebra& algebra, const CrossProducts& products, std::span<const double> settings,
                   std::optional<PlsImportance>& importance);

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

/// The inverse of ridge's matrix for all rows. It has no rows where no split would gain from it.
Dense tall_preconditioner(const Problem& problem, const ColumnProducts& shared);

/// Tall ridge with one alpha, by conjugate gradients that this `inverse` preconditions. A split's X'X differs from that
/// of all rows only by the rows that it leaves out or draws again, so an iteration reads just those. Serves the fits
/// for which that costs less than their X'X.
void serve_by_gradients(const Problem& problem, const ColumnProducts& shared, const Dense& inverse, std::span<Fit> fits,
                        std::span<const std::optional<SplitDesign>> designs);

}  // namespace foldspan::models::linear
