#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

struct ForestOptions {
    std::size_t trees = 100;
    double features = 0;  ///< The share of columns tried at a node; 0 means sqrt(p) for classes and p/3 for values.
    std::size_t min_leaf = 1;
    std::size_t max_depth = 0;  ///< 0 means no limit.
    bool balance = false;       ///< Weights the classes equally.
};

/// Breiman's random forest, by Gini impurity or variance.
FOLDSPAN_API Model forest(const ForestOptions& options = {});

struct BoostOptions {
    std::size_t trees = 100;
    double rate = 0.1;
    std::size_t max_depth = 3;
    std::size_t min_leaf = 1;
    double quantile = 0;   ///< For regression: in (0, 1), the pinball loss there; 0 means the squared loss.
    bool balance = false;  ///< Weights the classes equally.
};

/// Gradient-boosted trees. Classes use the log loss.
FOLDSPAN_API Model boost(const BoostOptions& options = {});

}  // namespace foldspan
