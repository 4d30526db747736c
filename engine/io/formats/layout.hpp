#pragma once

#include "io/formats/grid.hpp"
#include "io/formats/sample.hpp"

namespace foldspan::io {

/// The row of the sample where the table starts, below any titles and comments.
std::size_t find_table_start(const Sample& sample, const ExpectedNames& expected);

/// Whether the first of a table's rows names its columns. Throws Error where the rows cannot tell.
bool guess_header(std::span<const SampleRow> rows, const Grid& grid, const ExpectedNames& expected);

/// Throws Error if the row below the header holds the axis again, as in another unit.
void refuse_second_axis(std::span<const SampleRow> rows, const Grid& grid);

/// Whether the first row lacks a cell for a column of row names, as R's write.table leaves it.
bool lacks_corner(std::span<const SampleRow> rows, const CellSyntax& syntax);

/// Whether the text starts as a comment does.
bool is_comment(std::string_view record);

}  // namespace foldspan::io
