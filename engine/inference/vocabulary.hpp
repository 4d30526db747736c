#pragma once

#include "metrics/score_cube.hpp"

// What nearly every function of this folder takes.
namespace foldspan::inference {

using kernels::Moments;
using metrics::goodness;
using metrics::HeldOut;
using metrics::main_measure;
using metrics::Measure;
using metrics::MetricId;
using metrics::ModelDescription;
using metrics::ModelOutcomes;
using metrics::RecordFormat;
using metrics::ReducedScores;
using metrics::StudyInfo;

}  // namespace foldspan::inference
