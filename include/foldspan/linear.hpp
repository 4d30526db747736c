#pragma once

#include <foldspan/model.hpp>

namespace foldspan {

struct RidgeOptions {
    double alpha = 1;
    bool relative = false;  ///< The penalty is alpha times the trace of the training rows' centred X'X.
    bool balance = false;   ///< Weights the classes equally.
};

/// Minimises the squared error + alpha |w|^2 with a free intercept. For classes it regresses +1/-1 codes.
FOLDSPAN_API Model ridge(const RidgeOptions& options = {});

struct PlsOptions {
    std::size_t components = 2;
};

/// Partial least squares regression. It centres, never scales, and stops at the rank of the training rows.
FOLDSPAN_API Model pls(const PlsOptions& options = {});

struct PlsdaOptions {
    std::size_t components = 2;
    bool balance = false;  ///< Weights the classes equally.
};

/// PLS2 on 0/1 class columns; the largest score wins.
FOLDSPAN_API Model plsda(const PlsdaOptions& options = {});

}  // namespace foldspan
