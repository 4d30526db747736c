#pragma once

#include <foldspan/prepared.hpp>

namespace foldspan::models {

/// Fits the steps anew for each job, once for all candidates, which may then share work on that job's rows.
std::unique_ptr<Prepared> prepare_per_split(const Preparation& preparation);

}  // namespace foldspan::models
