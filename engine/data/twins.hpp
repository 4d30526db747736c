#pragma once

#include "base/matrix.hpp"

#include <foldspan/dataset.hpp>

#include <span>
#include <utility>
#include <vector>

namespace foldspan::data {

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
