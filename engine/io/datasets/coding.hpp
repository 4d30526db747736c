#pragma once

#include "io/datasets/ids.hpp"

namespace foldspan::io {

/// A column that becomes features: one if it holds numbers, else one for each level.
struct FeatureColumn {
    std::size_t column = 0;
    std::vector<std::string> levels{};  ///< Sorted, and then any for empty cells. Empty for numbers.
    bool is_asked_for = false;          ///< The user has named it, so no check leaves it out.

    [[nodiscard]] std::size_t width() const { return levels.empty() ? 1 : levels.size(); }
};

/// The feature columns, in the order of their features.
using Coding = std::vector<FeatureColumn>;

/// Settles which columns are features and how they are coded, and tells what is left out. Ids and dates that are no
/// features are added to `spare`. Text and dates that only estimators can use are added to `uncoded`.
Coding choose_coding(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const ReadOptions& options,
                     std::vector<SpareColumn>& spare, std::vector<std::size_t>& uncoded, Remarks& remarks);

/// Tells which columns are coded one-hot.
void describe_coding(const Coding& coding, const std::vector<std::string>& names, Remarks& remarks);

}  // namespace foldspan::io
