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

/// One plain fit of `job`, on copies of its training and test rows, for the wanted candidate at `position`.
std::unique_ptr<Fitted> fit_and_predict(const Model& model, const Training& training, Rows test, Job& job,
                                        std::size_t position);

/// Fits the steps anew for each job, once for all candidates, which may then share work on that job's rows.
std::unique_ptr<Prepared> prepare_per_split(const Preparation& preparation);

}  // namespace foldspan::models
