#pragma once

// The whole library. Views of Eigen and xtensor data are in eigen.hpp and xtensor.hpp.

#include <foldspan/batch.hpp>
#include <foldspan/check.hpp>
#include <foldspan/cluster.hpp>
#include <foldspan/compare.hpp>
#include <foldspan/csv.hpp>
#include <foldspan/evaluate.hpp>
#include <foldspan/explanation.hpp>
#include <foldspan/fit.hpp>
#include <foldspan/intervals.hpp>
#include <foldspan/json.hpp>
#include <foldspan/linear.hpp>
#include <foldspan/plugin.hpp>
#include <foldspan/predict.hpp>
#include <foldspan/prepared.hpp>
#include <foldspan/read.hpp>
#include <foldspan/report.hpp>
#include <foldspan/score.hpp>
#include <foldspan/spec.hpp>
#include <foldspan/step.hpp>
#include <foldspan/trees.hpp>
#include <foldspan/tuning.hpp>
#include <foldspan/version.hpp>
