#pragma once

#include "data/columns.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::io {

using data::unnamed_column;

/// What is left of a name when case, spaces, a closing colon or point, and the spelling of a number are set aside.
std::string name_key(std::string_view name);

/// Whether a name's key has one of the words in it.
bool mentions(std::string_view name, std::initializer_list<std::string_view> words);

/// Whether a row of this name sums up the others, as "Total" or "Mean rank" does.
bool is_summary_name(std::string_view name);

/// Whether a column's name says that it tells samples apart, as "id" and "Sample No" do.
bool is_id_name(std::string_view name);

/// The items of a list, with those joined again that spell one of `names`, as "1" and "3-diol" spell "1,3-diol".
std::vector<std::string> rejoined(const std::vector<std::string>& items, const std::vector<std::string>& names);

/// The column with exactly this name, else with its key. Throws Error if there are several.
std::optional<std::size_t> find_name(const std::vector<std::string>& names, std::string_view name,
                                     const std::string& file);

/// "<file> has no column 'x'. Did you mean ...? Its columns are ...".
std::string no_such_column(const std::vector<std::string>& names, std::string_view name, const std::string& file);

}  // namespace foldspan::io
