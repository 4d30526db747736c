#pragma once

#include "models/linear/fast_path.hpp"

namespace foldspan::models::linear {

/// A way to serve a problem.
struct Path {
    std::unique_ptr<Prepared> (*prepare)(const Problem& problem);
    /// In doubles, leaving out a fallback.
    Footprint (*doubles)(const Problem& problem);
};

/// Ridge or PLS from X'X, for data with no more columns than rows.
extern const Path tall_path;
/// Ridge from one XX' for all splits.
extern const Path shared_gram_path;
/// Ridge from an XX' for each split, since scaling changes it.
extern const Path own_gram_path;
/// Ridge from one XX', which each split corrects for its folded step.
extern const Path corrected_gram_path;
/// PLS from products with XX', scaled or not.
extern const Path kernel_pls_path;

/// Serves what it can vouch for, from XX' of all rows about any centre. Its rounding is relative to `magnitude`.
void serve_ridge_from(const Block& gram, double magnitude, const Problem& problem, Fit& fit);

/// It depends on the recipe, the steps and the shape of the features alone.
const Path& path_for(const Problem& problem);

Footprint footprint_of(const Problem& problem);

}  // namespace foldspan::models::linear
