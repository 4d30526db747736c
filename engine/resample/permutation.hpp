#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/random.hpp>

namespace foldspan::resample {

/// The targets, shuffled between units where each unit has one target, else within units. Only the first `rows`
/// rows move, so that a test set keeps its own.
std::vector<double> permuted_targets(const Labels& labels, std::size_t rows, Random random);

}  // namespace foldspan::resample
