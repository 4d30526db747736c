#pragma once

#include "inference/adaptive/unit_losses.hpp"
#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// What the study's test needs of a model's units, made once however many others it is compared with.
UnitLosses losses_to_compare(const StudyInfo& study, const ModelOutcomes& outcomes);

/// Borrowed.
struct Contestant {
    const ModelOutcomes& outcomes;
    const UnitLosses& losses;
};

/// Compares two models on the main metric, over the splits where neither failed. Fills all but `p_adjusted`.
Comparison compare_on_splits(const StudyInfo& study, const Contestant& a, const Contestant& b);

}  // namespace foldspan::inference
