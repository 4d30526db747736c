#pragma once

#include "base/text.hpp"

#include <string>
#include <string_view>

namespace foldspan::report {

/// The columns that a character takes in a terminal: 0, 1 or 2.
std::size_t columns_of(char32_t code);
/// The columns that printable text takes.
std::size_t columns_of(std::string_view text);

/// The text made printable, and ending in "..." where it would take more than `columns`.
std::string shortened(std::string_view text, std::size_t columns);

/// Lines of at most `columns`, broken at spaces, or inside a word that is longer than a line.
std::vector<std::string> wrapped(std::string_view text, std::size_t columns);

/// With a capital first letter. Not for a text that begins with a user's name for something.
std::string capitalised(std::string_view text);

/// Capitalised, and with a full stop.
std::string sentence(std::string_view text);

}  // namespace foldspan::report
