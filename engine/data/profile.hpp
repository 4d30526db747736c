#pragma once

#include "base/matrix.hpp"

#include <foldspan/dataset.hpp>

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

}  // namespace foldspan::data
