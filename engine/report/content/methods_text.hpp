#pragma once

#include "report/content/view.hpp"

namespace foldspan::report {

/// What was done, as one paragraph that cites its sources by author and year.
std::string methods_paragraph(const View& view);

}  // namespace foldspan::report
