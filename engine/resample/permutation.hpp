#pragma once

#include <foldspan/dataset.hpp>
#include <foldspan/random.hpp>

namespace foldspan::resample {

/// How the permutation test moves the targets of the first `rows` rows.
struct PermutationScheme {
    PermutationScheme(const Labels& labels, std::size_t rows);

    /// Targets move where most of their variation lies: within units, as in a paired design, or else between them.
    bool within_units = false;
    std::vector<Index> mixed_units;  ///< Those that hold several targets, as `labels` numbers them.
};

/// The targets, shuffled by their scheme. Only the first `rows` rows move, so that a test set keeps its own.
std::vector<double> permuted_targets(const Labels& labels, std::size_t rows, Random random);

}  // namespace foldspan::resample
