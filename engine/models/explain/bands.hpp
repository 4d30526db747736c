#pragma once

#include <foldspan/dataset.hpp>

namespace foldspan::models {

inline constexpr std::size_t most_bands = 200;

/// The columns from `first` to just before `end`.
struct Band {
    std::size_t first = 0;
    std::size_t end = 0;
};

/// Whether neighbouring columns go together, as they do in a spectrum. There must be no gaps.
bool looks_like_spectrum(Rows features, const FeatureColumns* columns);

/// The columns that are shuffled together: about 20 bands of a spectrum, a category's one-hot columns, and otherwise
/// single ones, so long as those are not too many.
std::vector<Band> bands_of(std::size_t count, const FeatureColumns* columns, bool is_spectrum);

}  // namespace foldspan::models
