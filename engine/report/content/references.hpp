#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace foldspan::report {

/// The full entries of the works that a text cites by author and year, in alphabetical order.
std::vector<std::string> references_in(std::string_view text);

}  // namespace foldspan::report
