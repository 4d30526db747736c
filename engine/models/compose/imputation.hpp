#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/model.hpp>

namespace foldspan::models {

/// `model` with an imputation added to each pipeline that cannot take the missing values of `data`, inside any tuning.
/// It follows the steps that change what is typical of a column, such as `log`, and interpolates before a spectral
/// step.
Model with_imputation(const Model& model, const Dataset& data);

}  // namespace foldspan::models
