#pragma once

#include "io/datasets/coding.hpp"

namespace foldspan::io {

/// The names, one-hot levels and spectral axis of the features that `coding` makes of a file's columns. A one-hot
/// feature is named "column=level".
FeatureColumns feature_columns(const Coding& coding, const std::vector<std::string>& column_names);

}  // namespace foldspan::io
