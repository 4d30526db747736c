#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

/// A preprocessing step after training. It owns all that it needs.
class FOLDSPAN_API FittedStep {
public:
    virtual ~FittedStep() = default;
    /// The number of columns that apply() writes.
    [[nodiscard]] virtual std::size_t columns() const = 0;
    virtual void apply(Rows features, MutableRows out) const = 0;
};

/// What a step does with missing features.
enum class Gaps { refused, kept, filled };

/// A preprocessing recipe: immutable, and called from many threads.
class FOLDSPAN_API Transformer {
public:
    virtual ~Transformer() = default;
    /// Names the step and every setting.
    [[nodiscard]] virtual std::string identity() const = 0;
    /// True if fit() needs only the number of columns and Training::columns, so that the step can run once for all
    /// splits. fit() is then given no rows and no labels.
    [[nodiscard]] virtual bool row_wise() const { return false; }
    [[nodiscard]] virtual Gaps gaps() const { return Gaps::refused; }
    /// `training.counts` may exceed 1.
    [[nodiscard]] virtual std::unique_ptr<FittedStep> fit(const Training& training, Context& context) const = 0;
};

using Step = std::shared_ptr<const Transformer>;

/// Fits the steps, in order, and then the model, on training rows alone.
FOLDSPAN_API Model pipeline(std::vector<Step> steps, const Model& model);

/// Centres each column and divides it by its population standard deviation. A constant column becomes 0.
FOLDSPAN_API Step scale();
/// Fills missing values with the column's mean.
FOLDSPAN_API Step impute();
/// The natural logarithm of each value plus `offset`. One-hot columns pass through.
FOLDSPAN_API Step logarithm(double offset = 0);

// snv, msc and savgol are spectral steps. Where the columns have an axis, they act on each stretch of it by itself, in
// the order of the axis, and other columns pass through. If any stretch has under 10 columns, snv and msc treat the
// whole axis as one.

/// Standard normal variate: centres each row and divides it by its population standard deviation.
FOLDSPAN_API Step snv();
/// Multiplicative scatter correction: takes out each row's offset and slope against the mean training row.
FOLDSPAN_API Step msc();

struct SavgolOptions {
    std::size_t window = 11;  ///< An odd number of columns.
    std::size_t order = 2;    ///< The degree of the polynomial; below `window`.
    std::size_t deriv = 0;    ///< The derivative, per column; at most `order`.
};

/// The Savitzky-Golay filter along each row. The ends come from the polynomials of the first and last window.
FOLDSPAN_API Step savgol(const SavgolOptions& options = {});
/// Scores on the leading principal components; fewer where the training rows have a lower rank.
FOLDSPAN_API Step pca(std::size_t components);
/// Keeps the `k` columns with the highest F score against the target, in their order.
FOLDSPAN_API Step select_best(std::size_t k);

}  // namespace foldspan
