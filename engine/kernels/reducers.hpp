#pragma once

#include "kernels/levels.hpp"

#include <cstddef>
#include <span>

namespace foldspan::kernels {

/// Of the values that are not NaN. Equal values have exactly their value as the mean, and no squares.
struct Moments {
    double count = 0;
    double mean = 0;
    double squares = 0;  ///< The sum of squared distances from the mean.
};

/// Sums over rows, where an error is the prediction less the truth.
struct ErrorSums {
    double error = 0;
    double absolute = 0;
    double squared = 0;
    double relative = 0;  ///< Of error / truth, and so not finite if a truth is 0.
    double absolute_relative = 0;
    double squared_relative = 0;
    double fourth_power = 0;
};

/// The areas under the ROC curve and under the precision-recall steps.
struct Areas {
    double roc = 0;
    double precision = 0;
};

struct ReducerKernels {
    Moments (*moments)(const double* values, std::size_t count);
    /// `weights` may be null.
    ErrorSums (*error_sums)(const double* truth, const double* predicted, const double* weights, std::size_t count);
    /// Compares each positive with every score, which beats sorting while positives are few. Neither count is 0.
    Areas (*areas_by_counting)(const double* positives, std::size_t positive_count, const double* negatives,
                               std::size_t negative_count);
};

FOLDSPAN_KERNEL_CHOOSER(ReducerKernels, reducers)

/// Sorts numbers, none of them NaN, by a vectorised network.
void sort(std::span<double> values);

}  // namespace foldspan::kernels
