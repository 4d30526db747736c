#pragma once

#include <foldspan/tuning.hpp>

namespace foldspan::models {

/// The options as the parameters of a SpecTree. Identities of release 0.1 name only the folds.
std::vector<std::pair<std::string, std::string>> settings_of(const TuningOptions& options);

/// The way back.
TuningOptions tuning_options(const SpecTree& tree);

/// The node of tuned(), whose children are its candidates.
inline constexpr std::string_view tuned_node = "tuned";
/// The node that follows a spec's tree where its tuning is not the default.
inline constexpr std::string_view tuning_node = "tuning";

}  // namespace foldspan::models
