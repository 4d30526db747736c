#pragma once

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// The memory that prepare() and its calls need, from the shape of the features alone.
Footprint footprint_of(const Preparation& preparation);

/// The same preparation for other candidates.
inline Preparation with_candidates(Preparation preparation, std::span<const Model> candidates) {
    preparation.candidates = candidates;
    return preparation;
}

}  // namespace foldspan::models
