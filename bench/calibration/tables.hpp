#pragma once

#include "calibration/cells.hpp"
#include "calibration/tallies.hpp"

namespace foldspan::calibration {

struct Finished {
    Cell cell;
    Tallies tallies;
};

/// Prints the tables of docs/calibration.md, in Markdown.
void print_tables(const std::vector<Finished>& cells);

}  // namespace foldspan::calibration
