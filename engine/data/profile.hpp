#pragma once

#include "base/matrix.hpp"

#include <foldspan/dataset.hpp>

#include <span>
#include <utility>
#include <vector>

// What kind of table some features are. Each answer comes from a sample of their rows and columns.

namespace foldspan::data {

/// Whether the columns have an axis, and neighbours on it correlate. Names that merely count, as x1 and x2 do, take
/// stronger evidence.
bool is_true_spectrum(Features features, const FeatureColumns& columns);

/// Whether a missing value is better filled in from its neighbours in the row than from its column.
bool interpolates_well(Features features, const FeatureColumns& columns);

/// Whether the columns are no spectrum, and some span a far wider range than others.
bool has_mixed_units(Features features, const FeatureColumns& columns);

/// Whether rows lie at exactly equal distances from another, as they do among discrete values.
bool has_tied_distances(Features features);

/// For each row, the first one with the same features. Empty if none has a copy, or if chance explains the copies, as
/// it does among a few discrete columns.
std::vector<Index> find_copies(Features features);

/// Whether nearly every row has a few rows of other units, with its own target, that lie far nearer than all others.
/// With `training_rows`, it asks that of the later rows, and looks among the first so many.
bool has_near_twins(Features features, const Labels& labels, std::size_t training_rows = 0);

/// Whether the rows of each pair differ far less than rows at large do.
bool are_alike(Features features, std::span<const std::pair<Index, Index>> pairs);

/// Each row whose code is not the first of its kind, with the row that is. Codes from `kinds` on are passed over.
std::vector<std::pair<Index, Index>> repeats_in(std::span<const Index> codes, std::size_t kinds);

/// Whether the rows of each pair have one target, far more often than chance would have it.
bool share_targets(std::span<const double> targets, std::span<const std::pair<Index, Index>> pairs);

}  // namespace foldspan::data
