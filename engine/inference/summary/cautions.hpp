#pragma once

#include "inference/vocabulary.hpp"

namespace foldspan::inference {

/// Warns where the chosen interval or test is known to mislead on this plan and data.
std::vector<std::string> method_cautions(const StudyInfo& study, std::size_t models);

/// Warns of failed fits, of what the fits themselves said, and of results that look wrong.
std::vector<std::string> model_cautions(const StudyInfo& study, const ModelOutcomes& outcomes,
                                        const ModelResult& result);

}  // namespace foldspan::inference
