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

/// A preprocessing recipe: immutable, and called from many threads.
class FOLDSPAN_API Transformer {
public:
    virtual ~Transformer() = default;
    /// Names the step and every setting.
    [[nodiscard]] virtual std::string identity() const = 0;
    /// True if fit() reads nothing but the number of columns, so that the step can run once for all splits.
    [[nodiscard]] virtual bool row_wise() const { return false; }
    /// `training.counts` may exceed 1.
    [[nodiscard]] virtual std::unique_ptr<FittedStep> fit(const Training& training, Context& context) const = 0;
};

using Step = std::shared_ptr<const Transformer>;

/// Fits the steps, in order, and then the model, on training rows alone.
FOLDSPAN_API Model pipeline(std::vector<Step> steps, const Model& model);

/// Centres each column and divides it by its population standard deviation. A constant column becomes 0.
FOLDSPAN_API Step scale();
/// Fills gaps with the column's mean.
FOLDSPAN_API Step impute();

}  // namespace foldspan
