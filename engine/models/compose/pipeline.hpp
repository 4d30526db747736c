#pragma once

#include <foldspan/step.hpp>

namespace foldspan::models {

/// The steps of `model` if it is a pipeline, and otherwise none.
std::span<const Step> own_steps(const Model& model);

using StepsEdit = std::function<void(std::vector<Step>& steps, const Model& last)>;

/// `model` with the steps of its pipelines edited, inside any tuning. `last` is the model that follows them; one that
/// stands alone counts as a pipeline without steps. The result has the tree of its parts, not that of a spec.
Model with_edited_steps(const Model& model, const StepsEdit& edit);

/// Whether any built-in part of `model` fits on inner folds.
bool has_inner_folds(const Model& model);

/// The steps of all pipelines within `model`, so far as built-in models wrap them.
std::vector<Step> steps_within(const Model& model);
/// The models at the ends of those pipelines, which wrap no others.
std::vector<Model> models_within(const Model& model);

}  // namespace foldspan::models
