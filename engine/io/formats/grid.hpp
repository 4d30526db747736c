#pragma once

#include "io/formats/bytes.hpp"
#include "io/formats/cell_syntax.hpp"

#include <deque>

namespace foldspan::io {

/// Delimited text with its records found. Workbooks, ARFF and .npy files are first rewritten as such text, line for
/// row, so that one reader serves all.
struct Grid {
    Bytes bytes{};
    std::string file{};
    char delimiter = ',';
    CellSyntax syntax{};
    std::deque<Record> records{};  ///< The data rows. Each has a cell for every name.
    std::vector<std::string> names{};
    bool header = false;
    bool row_names = false;
    std::vector<std::size_t> nominal{};  ///< The columns that the file declares to be categories.
    std::vector<std::string> notices{};

    std::string_view line_word = "line";    ///< What the file's own format calls a line.
    std::vector<Index> transposed_lines{};  ///< For each column of a transposed table, its line in the file.

    [[nodiscard]] CellCursor cursor(std::size_t row) const { return {records[row].text(), delimiter}; }
    [[nodiscard]] Cell cell(std::size_t row, std::size_t column) const;
};

/// Fills in a grid that has its bytes (UTF-8), its file and its line_word.
Grid parse_delimited(Grid grid, const FileFormat& format, const std::vector<std::string>& expected_names);

}  // namespace foldspan::io
