#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// One model's estimates and intervals, with all else that its result holds but the plots.
ModelResult summarise_model(const StudyInfo& study, const ModelOutcomes& outcomes);

}  // namespace foldspan::inference
