#pragma once

#include "io/formats/cell_syntax.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <ostream>

namespace foldspan::io {

/// Writes CSV, a row at a time. The caller checks the stream.
class CsvWriter {
public:
    explicit CsvWriter(std::ostream& out) : out_(&out) {}

    /// Quoted where needed. What a spreadsheet would run as a formula gets an apostrophe in front, which Table takes
    /// off again; a number such as -1 stays as it is.
    CsvWriter& text(std::string_view value) {
        // Spreadsheets in many countries split at semicolons, which would let a formula start in the middle of a cell.
        append_cell(line_, guarded(value), value.find(';') == std::string_view::npos ? ',' : ';');
        line_ += ',';
        return *this;
    }

    /// The shortest digits that read back exactly; inf and -inf; NaN as an empty cell.
    CsvWriter& number(double value) {
        if (!std::isnan(value)) {
            fmt::format_to(std::back_inserter(line_), "{}", value);
        }
        line_ += ',';
        return *this;
    }

    CsvWriter& count(std::size_t value) {
        line_ += std::to_string(value) + ',';
        return *this;
    }

    void end_row() {
        if (line_.ends_with(',')) {
            line_.pop_back();
        }
        line_ += '\n';
        *out_ << line_;
        line_.clear();
    }

    /// A whole row of text, such as a header.
    void row(const std::vector<std::string>& cells) {
        for (const std::string& cell : cells) {
            text(cell);
        }
        end_row();
    }

private:
    std::ostream* out_;
    std::string line_;  ///< With a comma after each cell.
};

}  // namespace foldspan::io
