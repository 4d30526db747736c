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
    std::vector<std::size_t> textual{};  ///< Those that it declares to be text or dates.
    std::vector<std::string> notices{};

    std::string_view line_word = "line";    ///< What the file's own format calls a line.
    std::vector<Index> transposed_lines{};  ///< For each column of a transposed table, its line in the file.
    std::string dropped{};                  ///< The first line that FileFormat::drop_lines left out.

    [[nodiscard]] CellCursor cursor(std::size_t row) const { return {records[row].text(), delimiter}; }
    [[nodiscard]] Cell cell(std::size_t row, std::size_t column) const;
    /// "data.csv, line 7", or "data.csv, column 7" in a transposed table.
    [[nodiscard]] std::string place(const Record& record) const;
    /// The member of FileFormat that leaves out a row.
    [[nodiscard]] const char* option_to_drop() const { return transposed_lines.empty() ? "drop_lines" : "annotations"; }
};

/// The grid with these rows in place of its own. Messages place each on its entry of `lines`.
Grid with_rows(Grid grid, const std::vector<std::string_view>& texts, std::span<const Index> lines);

/// Fills in a grid that has its bytes (UTF-8), its file and its line_word.
Grid parse_delimited(Grid grid, const FileFormat& format, const std::vector<std::string>& expected_names);

}  // namespace foldspan::io
