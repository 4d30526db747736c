#pragma once

#include <foldspan/dataset.hpp>

#include <span>
#include <vector>

namespace foldspan::data {

// Data sets of several targets, and the parts of a data set that make a problem each.

/// Names those that have no name. Throws Error unless they suit each other, and this many rows.
void check_targets(std::span<Target> targets, std::size_t rows);

/// The rows where the target is not missing.
std::vector<Index> known_rows(const Target& target);

/// A target without gaps, for the checks of the rows: the fullest one, with its own values in its gaps.
Target stand_in_for(std::span<const Target> targets);

/// `rows` with these targets, which are those of the target's known rows.
Observations with_target(Observations rows, const Target& target);

/// The data of one of several targets: its known rows. It shares the features if those are all.
Dataset target_of(const Dataset& data, std::size_t target);

/// The data with these feature columns alone. They are distinct and rising.
Dataset columns_of(const Dataset& data, std::span<const Index> columns);

/// The data with these rising rows alone, and without any several targets.
Dataset rows_of(const Dataset& data, std::span<const Index> rows);

/// The data as a model that takes row numbers sees it: with one feature, which is each row's place.
Dataset numbered(const Dataset& data);

/// A dense copy of some cells, in their own type, which `owner` then holds.
MatrixView picked_cells(const MatrixView& all, std::span<const Index> rows, std::span<const Index> columns,
                        std::shared_ptr<const void>& owner);

}  // namespace foldspan::data
