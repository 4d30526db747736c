#pragma once

#include "metrics/evidence.hpp"

namespace foldspan {

/// One model's estimates and intervals, with all else that its result holds but the plots.
ModelResult summarise_model(const Subject& subject, const Evidence& evidence);

}  // namespace foldspan
