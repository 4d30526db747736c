#pragma once

#include "metrics/measure.hpp"

// What nearly every function of this folder takes.
namespace foldspan::inference {

using metrics::Measure;
using metrics::MetricId;
using metrics::ModelDescription;
using metrics::ModelOutcomes;
using metrics::StudyInfo;

}  // namespace foldspan::inference
