#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

struct Point632 {
    double plain = undefined;
    double plus = undefined;
};

/// Efron and Tibshirani's estimates from three losses: on the training rows, out of the bag, and with every
/// prediction set against every truth.
Point632 point632(double apparent, double out_of_bag, double no_information);

/// From the kept replicates and the fit on all rows. Undefined without that fit, and for a measure that is not a mean
/// of row losses, its root or its complement.
Point632 point632(const StudyInfo& study, const ModelOutcomes& outcomes, const Measure& measure);

}  // namespace foldspan::inference
