#pragma once

#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::io {

/// Writes CSV, a row at a time. The caller checks the stream.
class CsvWriter {
public:
    explicit CsvWriter(std::ostream& out) : out_(&out) {}

    /// Quoted where needed. What a spreadsheet would run as a formula gets an apostrophe in front, which Table takes
    /// off again; a number such as -1 stays as it is.
    CsvWriter& text(std::string_view value);
    /// The shortest digits that read back exactly; inf and -inf; NaN as an empty cell.
    CsvWriter& number(double value);
    CsvWriter& count(std::size_t value);
    void end_row();

    /// A whole row of text, such as a header.
    void row(const std::vector<std::string>& cells);

private:
    std::ostream* out_;
    std::string line_;  ///< With a comma after each cell.
};

}  // namespace foldspan::io
