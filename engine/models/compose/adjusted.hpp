#pragma once

#include "models/compose/inner_folds.hpp"
#include "models/core/parameters.hpp"

#include <foldspan/model.hpp>

namespace foldspan::models {

/// Turns a model's class scores into others, in place.
struct Adjustment {
    std::function<void(MutableRows scores)> apply;
    Operator saved;  ///< Without the model, which becomes its child.
    /// Turns the model's coefficients into those of the new scores, or clears them where those are not linear.
    std::function<void(FeatureVectors&)> explain;
};

/// What a wrapper learns to adjust its model's scores by.
struct Adjuster {
    SpecTree node;  ///< Without the model.
    Output output = Output::scores;
    std::string classes_only;  ///< As in Traits.
    std::size_t folds = 0;     ///< 0 if it needs no inner scores, and gets none.
    InnerStream stream = InnerStream::probabilities;
    /// From the model's outputs for the rows that inner folds held out. It gets no predicted classes.
    std::function<Adjustment(const Scored&, Context&)> fit;
    bool needs_two_classes = false;
};

Model adjusted(const Model& model, const Adjuster& adjuster);

/// From the operator that such a model saved, whose own arrays `adjustment` was read from.
std::unique_ptr<Fitted> load_adjusted(const Operator& saved, const Loading& loading, Adjustment adjustment);

/// The softmax with the least log loss. Targets are smoothed by Platt's rule, so that separable scores get a finite
/// slope, and the slope is never negative.
Adjustment fit_softmax(const Scored& inner, bool balance);

/// A model of two classes that picks the positive one where its score or probability reaches a threshold. Without a
/// `fixed` one, that is the best for the main metric on `folds` inner folds. Its scores are the distances from it.
Model with_threshold(const Model& model, std::optional<double> fixed, std::size_t folds);

}  // namespace foldspan::models
