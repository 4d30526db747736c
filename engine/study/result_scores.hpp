#pragma once

#include <foldspan/compare.hpp>

namespace foldspan::study {

/// As scores_of(), however few models have a score on every data set. The last warnings name the others.
ScoreTable complete_scores(const std::vector<Result>& results, const std::string& metric = {});

}  // namespace foldspan::study
