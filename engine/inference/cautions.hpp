#pragma once

#include "metrics/evidence.hpp"

namespace foldspan {

/// Warns where the chosen interval or test is known to mislead on this plan and data.
std::vector<std::string> method_cautions(const Subject& subject, std::size_t models);

/// Warns of failed fits, of what the fits themselves said, and of results that look wrong.
std::vector<std::string> model_cautions(const Subject& subject, const Evidence& evidence, const ModelResult& result);

}  // namespace foldspan
