#pragma once

#include "metrics/evidence.hpp"

namespace foldspan {

/// The leading model's score on the main metric without the optimism of having picked it, by the bootstrap bias
/// correction of Tsamardinos et al. (BBC-CV). `models` are the results of `evidence`, in order, with their estimates.
/// Empty with fewer than two models that never failed, or where the metric cannot be made from kept predictions.
std::optional<Winner> corrected_winner(const Subject& subject, std::span<const Evidence> evidence,
                                       std::span<const ModelResult> models);

}  // namespace foldspan
