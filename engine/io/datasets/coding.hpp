#pragma once

#include "io/datasets/outcomes.hpp"

namespace foldspan::io {

/// A column that becomes features: one if it holds numbers, else one for each level.
struct FeatureColumn {
    std::size_t column = 0;
    std::vector<std::string> levels{};  ///< Sorted; empty for numbers.

    [[nodiscard]] std::size_t width() const { return levels.empty() ? 1 : levels.size(); }
};

/// The feature columns, in the order of their features.
using Coding = std::vector<FeatureColumn>;

/// Settles which columns are features and how they are coded, and tells what is left out.
Coding choose_coding(const Inputs& inputs, const Roles& roles, const Outcomes& outcomes, const ReadOptions& options,
                     Remarks& remarks);

/// Whether a column's name says that it tells samples apart, as "id" and "Sample No" do.
bool is_id_name(std::string_view name);

}  // namespace foldspan::io
