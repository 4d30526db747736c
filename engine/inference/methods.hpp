#pragma once

#include <string_view>

/// The names of the intervals and tests for resampling plans, as users type them and results report them.
namespace foldspan::inference::method {

inline constexpr std::string_view adaptive = "adaptive";
inline constexpr std::string_view corrected_t = "corrected-t";
inline constexpr std::string_view block_t = "block-t";
inline constexpr std::string_view percentile = "percentile";
inline constexpr std::string_view none = "none";

// Intervals only.
inline constexpr std::string_view spread = "spread";
inline constexpr std::string_view conservative_z = "conservative-z";
inline constexpr std::string_view nested_cv = "nested-cv";

// Tests only.
inline constexpr std::string_view bayes = "bayes";
inline constexpr std::string_view paired_t = "paired-t";
inline constexpr std::string_view wilcoxon = "wilcoxon";

}  // namespace foldspan::inference::method
