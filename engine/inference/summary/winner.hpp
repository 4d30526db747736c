#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// The leading model's score on the main metric without the optimism of having picked it, by the bootstrap bias
/// correction of Tsamardinos et al. (BBC-CV). `models` are the results of `outcomes`, in order, with their estimates.
/// Empty with fewer than two models that never failed, or where the metric cannot be made from kept predictions.
std::optional<Winner> corrected_winner(const StudyInfo& study, std::span<const ModelOutcomes> outcomes,
                                       std::span<const ModelResult> models);

}  // namespace foldspan::inference
