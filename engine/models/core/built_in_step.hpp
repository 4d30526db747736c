#pragma once

#include "models/core/descriptor.hpp"
#include "models/core/spec_tree.hpp"

namespace foldspan::models {

/// The form of a step, for fast paths that fold it in.
enum class Effect {
    other,
    standardises_columns,  ///< Affine in each column: less its training mean, over its standard deviation.
    rescales_rows,         ///< Affine in each row, within each stretch.
    reduces_columns,       ///< Writes fewer columns than it gets, and loses what the others held.
};

/// The columns that a step changes. The others pass through.
enum class Reach { all_columns, spectrum, all_but_one_hot };

/// What a step declares about itself.
struct StepTraits {
    SpecTree tree;
    bool row_wise = false;
    Gaps gaps = Gaps::refused;
    Effect effect = Effect::other;
    Reach reach = Reach::all_columns;
};

Step make_step(StepTraits traits, std::function<std::unique_ptr<FittedStep>(const Training&, Context&)> fit);

/// Keeps the first `count` columns; see Descriptor::nested_in.
Step first_columns(std::size_t count);

bool is_built_in(const Transformer& step);

/// A caller's step declares no more than its Transformer does.
StepTraits traits_of(const Transformer& step);

}  // namespace foldspan::models
