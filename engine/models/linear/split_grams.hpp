#pragma once

#include "models/linear/fast_path.hpp"

#include <optional>

namespace foldspan::models::linear {

/// XX' of all rows after a step that learns from a split's training rows, as a correction of one that all splits share.
class SplitGrams {
public:
    virtual ~SplitGrams() = default;

    /// Fills `gram`, about any centre, and returns the sum of squares that its rounding is relative to. Nothing if the
    /// step must be fitted plainly. `counts` has an entry for every row.
    [[nodiscard]] virtual std::optional<double> fill(const Algebra& algebra, std::span<const double> counts,
                                                     const Block& gram) const = 0;
};

/// For `msc` on one stretch of all columns.
std::unique_ptr<SplitGrams> grams_after_msc(const Algebra& algebra, Rows features);

/// For `impute` by means. Null if so many values are missing that corrections would not pay.
std::unique_ptr<SplitGrams> grams_after_imputation(const Algebra& algebra, Rows features);

}  // namespace foldspan::models::linear
