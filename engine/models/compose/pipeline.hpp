#pragma once

#include <foldspan/step.hpp>

namespace foldspan::models {

using StepsEdit = std::function<void(std::vector<Step>& steps, Model& last)>;

/// `model` with the steps of its pipelines edited, inside any tuning. `last` is the model that follows them, and may be
/// replaced; one that stands alone counts as a pipeline without steps. The result has the tree of its parts, not that
/// of a spec.
Model with_edited_steps(const Model& model, const StepsEdit& edit);

/// Whether any built-in part of `model` fits on inner folds.
bool has_inner_folds(const Model& model);

/// Whether no step and no model within it is a caller's own.
bool is_all_built_in(const Model& model);

/// The steps of all pipelines within `model`, so far as built-in models wrap them.
std::vector<Step> steps_within(const Model& model);
/// The models at the ends of those pipelines, which wrap no others.
std::vector<Model> models_within(const Model& model);

/// `model` with an imputation added to each pipeline that cannot take the missing values of `data`, inside any tuning.
/// It follows the steps that change what is typical of a column, such as `log`, and interpolates if the data
/// `is_smooth` or a spectral step follows.
Model with_imputation(const Model& model, const Dataset& data, bool is_smooth);

/// Throws Error if a row-wise step at the head of `model` cannot take the data, naming the row and the column as the
/// data's source does. No split could escape such an error, so it is better met before any work. The same
/// goes for a wrapper that cannot take so many classes.
void check_leading_steps(const Model& model, const Dataset& data);

}  // namespace foldspan::models
