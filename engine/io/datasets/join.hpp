#pragma once

#include "io/formats/table.hpp"

namespace foldspan::io {

/// As ReadOptions::id: rows are paired by their position.
inline constexpr std::string_view no_id = "none";

struct Join {
    std::size_t column = 0;  ///< Of the ids in the data.
    std::size_t label_column = 0;
    Table labels;  ///< With a row for each of the data's.
    std::string notice{};
};

/// Pairs the rows of two tables by the ids that both hold. Nothing if they hold none. Throws Error if an id of the
/// data has no labels or several, or if it is unclear whether numbers are ids.
std::optional<Join> join_by_id(const Table& data, const Table& labels, const std::string& id);

}  // namespace foldspan::io
