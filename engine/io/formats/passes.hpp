#pragma once

#include "io/formats/frame.hpp"
#include "io/formats/grid.hpp"
#include "io/formats/table.hpp"

// Passes over chosen cells of a table. Rows are rising, and columns distinct.
namespace foldspan::io {

std::vector<Factor> read_factors(const Table& table, std::span<const Index> rows, std::span<const std::size_t> columns);
Factor read_factor(const Table& table, std::span<const Index> rows, std::size_t column);

/// NaN is a gap.
Factor factor_of(const std::vector<double>& values);

/// How many of a column's cells are of each kind. An infinity is none of these, since Inf may be a label.
struct Census {
    std::size_t gaps = 0;
    std::size_t numbers = 0;  ///< Odd ones too.
    std::size_t words = 0;
};

std::vector<Census> take_census(const Table& table, std::span<const Index> rows, std::span<const std::size_t> columns);

/// Where a column of the table goes in a matrix.
struct Placement {
    std::size_t column = 0;
    std::size_t slot = 0;
};

/// Parses in parallel. A gap is NaN. The first cell that is no number throws Error, with `remedy` at its end.
void read_numbers(const Table& table, std::span<const Index> rows, std::vector<Placement> placements, MutableRows out,
                  Table::Infinities infinities = Table::Infinities::refuse, std::string_view remedy = {});

}  // namespace foldspan::io
