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

/// Tall ridge with one alpha, by conjugate gradients that the inverse for all rows preconditions. A split's X'X differs
/// from theirs only by the rows that it leaves out or draws again, so an iteration reads just those.
class TallGradients {
public:
    /// Borrows its arguments.
    TallGradients(const Problem& problem, const ColumnProducts& shared);

    /// Serves the fits for which that costs less than their X'X.
    void serve(std::span<Fit> fits, std::span<const std::optional<SplitDesign>> designs) const;

private:
    struct Changes;
    [[nodiscard]] std::optional<Changes> changes_of(Fit& fit, const SplitDesign& design) const;
    void solve(const Changes& changes, const Dense& targets) const;

    const Problem& problem_;
    const ColumnProducts& shared_;
    Dense inverse_;  ///< It has no rows where no split would gain.
};

}  // namespace foldspan::models::linear
