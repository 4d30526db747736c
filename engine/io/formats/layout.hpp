#pragma once

#include "io/formats/grid.hpp"

namespace foldspan::io {

struct SampleRow {
    Record record{};
    std::vector<Cell> cells{};
    std::size_t filled = 0;  ///< The number of cells that are not empty.
    std::size_t extent = 0;  ///< The number of cells up to the last of those.

    /// Past the row's end, cells are empty.
    [[nodiscard]] Cell cell(std::size_t column) const { return column < cells.size() ? cells[column] : Cell{}; }
};

/// The first records of a text, from which its form is guessed.
using Sample = std::vector<SampleRow>;

/// Ends early at a record that cannot be read; only if that is the first does it throw Error.
Sample take_sample(RecordScanner scanner, char delimiter);

/// The number of cells in the table's rows, as opposed to those of titles and comments.
std::size_t usual_width(const Sample& sample);

/// The names that a caller will look for in a header. Numbers are left out, since data holds those too.
class ExpectedNames {
public:
    explicit ExpectedNames(const std::vector<std::string>& names);

    [[nodiscard]] bool empty() const { return keys_.empty(); }
    /// The first cell of the row that holds one of the names.
    [[nodiscard]] std::optional<std::size_t> find_in(const SampleRow& row) const;

private:
    std::vector<std::string> keys_;
};

/// The delimiter that cuts the text into the most regular table with the most numbers. Throws Error if two tie.
char guess_delimiter(std::string_view text, std::size_t skip, const ExpectedNames& expected, const std::string& file);

/// "semicolons", "blanks" and so on.
std::string delimiter_name(char delimiter);

/// The marks that `format` gives, else those that the rows' numbers prove. Throws Error where 1,234 could be either.
NumberMarks guess_number_marks(std::span<const SampleRow> rows, const FileFormat& format, Grid& grid);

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
