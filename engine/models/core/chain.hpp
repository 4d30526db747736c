#pragma once

#include "models/core/fitted.hpp"

#include <foldspan/step.hpp>

namespace foldspan::models {

/// Rows after some steps.
struct Transformed {
    Matrix features;
    KnownColumns columns;
};

/// Steps, fitted one after another.
struct FittedChain {
    std::vector<std::unique_ptr<FittedStep>> steps;

    /// There must be a step.
    [[nodiscard]] Matrix apply(Rows features) const;
    /// Turns vectors over the last step's output into vectors over the first one's input.
    void explain(FeatureVectors& vectors) const;
};

/// Fits `steps`, and if there are any, leaves the training rows after them in `transformed`. The features of `training`
/// may be followed by `held_out` more rows, which no step learns from, and which follow them in `transformed` too.
FittedChain fit_chain(std::span<const Step> steps, const Training& training, Context& context, Transformed& transformed,
                      std::size_t held_out = 0);

/// Row-wise steps that have been applied to all rows, once for all splits. Without steps, it holds the rows as doubles.
struct LeadingSteps {
    LeadingSteps() = default;
    LeadingSteps(std::span<const Step> steps, const Preparation& whole);

    /// `whole`, on the rows after the steps.
    [[nodiscard]] Preparation after(Preparation whole) const;

    FittedChain chain;
    Transformed rows;
};

/// What is known of the columns that `step` writes, if it gets `count` columns of which `before` is known.
KnownColumns columns_after(const FittedStep& step, std::size_t count, KnownColumns before);

/// How many steps at the head of `steps` are row-wise.
std::size_t leading_row_wise(std::span<const Step> steps);

}  // namespace foldspan::models
