#pragma once

#include <foldspan/metric.hpp>

#include <vector>

namespace foldspan::inference {

/// For each row, the share of the other class that it is rightly ranked against. Either side's mean is the AUC.
struct Placements {
    std::vector<double> positives;
    std::vector<double> negatives;
};

/// Of the positive class's scores, for two classes.
Placements placements(const Scored& scored);

/// Row by row; both are of the same rows.
Placements operator-(Placements a, const Placements& b);

/// DeLong's variance of an AUC, or of the difference of two. NaN unless each class has two rows.
double delong_variance(const Placements& rows);

}  // namespace foldspan::inference
