#pragma once

#include "resample/units.hpp"

#include <foldspan/dataset.hpp>
#include <foldspan/random.hpp>

namespace foldspan::resample {

/// The fold of each unit. Folds differ by at most one unit, in all and within each stratum.
std::vector<Index> deal_folds(const Units& units, std::size_t folds, Random random);

/// Holds out `tested` units, each stratum giving its share to within one unit.
Split draw_holdout(const Units& units, std::size_t tested, Random random);

/// `split` with about this share of its training units, and at least one.
Split with_smaller_training(const Labels& labels, const Split& split, double share, Random random);

/// Draws as many units as there are, with replacement, and gives the copies of each.
std::vector<Index> draw_copies(const Units& units, Random& random);

/// Block `block` of `blocks` equal stretches that end with the latest unit. It trains on the earlier units, less the
/// last `labels.gap` of them and any that reach into the stretch's time; that may leave none. Any that
/// end within `labels.time_gap` of it are left out too, and then all but the latest `window`, unless that is 0.
Split forward_split(const Units& units, const Labels& labels, std::size_t blocks, std::size_t block,
                    std::size_t window = 0);

/// How the permutation test moves the targets of the first `rows` rows.
struct PermutationScheme {
    PermutationScheme(const Labels& labels, std::size_t rows);

    /// Targets move where most of their variation lies: within units, as in a paired design, or else between them.
    bool within_units = false;
    std::vector<Index> mixed_units;  ///< Those that hold several targets, as `labels` numbers them.
};

/// Shuffles targets by their scheme. Only the first `rows` rows move, so that a test set keeps its own.
class Shuffler {
public:
    Shuffler(const Labels& labels, std::size_t rows);

    /// For each row, the one whose target and weight it gets.
    [[nodiscard]] std::vector<Index> draw(Random random) const;

private:
    std::size_t all_rows_;
    Units units_;
    bool within_units_;
    std::vector<std::vector<Index>> by_unit_;  ///< Empty if each unit is one row.
};

}  // namespace foldspan::resample
