#pragma once

#include <foldspan/model.hpp>

namespace foldspan::models {

/// A baseline that predicts these class shares, whatever it is trained on.
Model fixed_baseline(std::vector<double> shares);

}  // namespace foldspan::models
