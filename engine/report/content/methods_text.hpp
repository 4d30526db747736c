#pragma once

#include "report/content/view.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace foldspan::report {

/// What was done, as one paragraph that cites its sources by author and year.
std::string methods_paragraph(const View& view);

/// What was found, as one paragraph.
std::string results_paragraph(const View& view);

/// The full entries of the works that a text cites by author and year, in alphabetical order.
std::vector<std::string> references_in(std::string_view text);

}  // namespace foldspan::report
