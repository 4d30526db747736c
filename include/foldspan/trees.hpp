#pragma once

#include <foldspan/model.hpp>
#include <foldspan/plan.hpp>

namespace foldspan {

struct ForestOptions {
    std::size_t trees = 100;
    double features = 0;  ///< The share of columns tried at a node; 0 means sqrt(p) for classes and p/3 for values.
    std::size_t min_leaf = 1;
    std::size_t max_depth = 0;  ///< 0 means no limit.
    bool balance = false;       ///< Weights the classes equally.
    std::size_t bins =
        automatic;  ///< As for boost(). The default takes bins from 10,000 rows or 9 levels of a category.
};

/// Breiman's random forest, by Gini impurity or variance.
FOLDSPAN_API Model forest(const ForestOptions& options = {});

struct BoostOptions {
    std::size_t trees = 100;  ///< With `automatic`, inner folds say when to stop.
    double rate = 0.1;
    std::size_t max_depth = 3;  ///< 0 means no limit.
    std::size_t min_leaf = 1;
    double quantile = 0;   ///< For regression: in (0, 1), the pinball loss there; 0 means the squared loss.
    bool balance = false;  ///< Weights the classes equally.
    /// Up to 255 bins for each column, which take missing values and categories as they are; 0 tries every cut. By
    /// default, evaluate() and fit() take 255 from 2000 rows on. So does any of the settings below, which need bins.
    std::size_t bins = automatic;
    std::size_t leaves = 0;  ///< The most in a tree; 0 leaves that to `max_depth`.
    double l2 = 0;           ///< The penalty on a leaf's value.
    double rows = 1;         ///< The share drawn for each tree.
    double features = 1;     ///< The share drawn for each tree.
};

/// Gradient-boosted trees. Classes use the log loss.
FOLDSPAN_API Model boost(const BoostOptions& options = {});

}  // namespace foldspan
