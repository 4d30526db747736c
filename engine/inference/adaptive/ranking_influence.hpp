#pragma once

#include "metrics/catalogue.hpp"

#include <foldspan/result.hpp>

namespace foldspan::inference {

struct RankingInfluence {
    double area = undefined;
    std::vector<double> rows;  ///< The area's derivative by each row's weight.
};

/// For the AUC or the average precision, as metrics::ranking_areas() defines them.
RankingInfluence ranking_influence(const Scored& scored, metrics::MetricId id);

}  // namespace foldspan::inference
