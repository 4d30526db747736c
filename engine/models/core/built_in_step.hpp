#pragma once

#include "models/core/parameters.hpp"
#include "models/core/spec_tree.hpp"
#include "models/products/moments.hpp"

namespace foldspan::models {

/// The form of a step, for fast paths that fold it in.
enum class Effect {
    other,
    standardises_columns,  ///< Affine in each column: less its training mean, over StepTraits::divisor.
    rescales_rows,         ///< Affine in each row, within each stretch.
    fills_with_means,      ///< Gives each missing value its column's training mean.
    reduces_columns,       ///< Writes fewer columns than it gets, and loses what the others held.
};

/// The columns that a step changes. The others pass through.
enum class Reach {
    all_columns,
    spectrum,
    all_but_one_hot,
    measurements,  ///< The whole axis as one piece, or without an axis all but the one-hot columns.
    span_of_axis,
    covariates,  ///< All columns, even the covariates; see fit_past_covariates().
};

/// Work on all rows, from which a step is fitted in any split without a copy of its training rows.
class SharedStep {
public:
    virtual ~SharedStep() = default;
    struct Applied {
        std::unique_ptr<FittedStep> step{};  ///< Null if it cannot vouch for it.
        Matrix rows{};
    };
    /// What the step's own fit() would give, and make of these `rows`, to rounding. `labels` cover all rows.
    [[nodiscard]] virtual Applied fit(const Labels& labels, const Split& split, std::span<const Index> rows,
                                      Context& context) const = 0;
};

/// What a step declares about itself.
struct StepTraits {
    SpecTree tree;
    bool row_wise = false;
    Gaps gaps = Gaps::refused;
    Effect effect = Effect::other;
    Reach reach = Reach::all_columns;
    Divisor divisor = Divisor::none;
    bool refuses_values = false;  ///< It may throw CellError.
    bool reads_targets = false;
    /// May be unset, or return null. The preparation has the steps before this one, which it must fold in too. What it
    /// returns borrows the features, and holds at most twice their size, or three times after such steps.
    std::function<std::unique_ptr<SharedStep>(const Preparation&)> share{};
};

Step make_step(StepTraits traits, std::function<std::unique_ptr<FittedStep>(const Training&, Context&)> fit);

/// Keeps the first `count` columns; see Descriptor::nested_in.
Step first_columns(std::size_t count);

/// Keeps the `kept` ones of `width` columns.
std::unique_ptr<FittedStep> keep_columns(std::size_t width, std::vector<Index> kept);

/// Fills missing values along the spectrum, and `or_mean` the others with their columns' means.
Step interpolation(bool or_mean);

/// Fits the step to all columns if it scales them or fills their gaps. Covariates pass by any other.
std::unique_ptr<FittedStep> fit_past_covariates(const Transformer& step, const Training& training, Context& context);

bool is_built_in(const Transformer& step);

/// A caller's step declares no more than its Transformer does.
StepTraits traits_of(const Transformer& step);

}  // namespace foldspan::models
