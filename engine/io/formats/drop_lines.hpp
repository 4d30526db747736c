#pragma once

#include "io/formats/grid.hpp"

namespace foldspan::io {

/// Empties the lines that FileFormat::drop_lines names, so that the others keep their numbers.
void drop_lines(Grid& grid, const std::vector<std::string>& ranges);

}  // namespace foldspan::io
