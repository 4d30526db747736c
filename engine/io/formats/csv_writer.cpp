#include "io/formats/csv_writer.hpp"

#include "io/formats/cell_syntax.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <ostream>

namespace foldspan::io {

CsvWriter& CsvWriter::text(std::string_view value) {
    // Spreadsheets in many countries split at semicolons, which would let a formula start in the middle of a cell.
    append_cell(line_, guarded(value), value.find(';') == std::string_view::npos ? ',' : ';');
    line_ += ',';
    return *this;
}

CsvWriter& CsvWriter::number(double value) {
    if (!std::isnan(value)) {
        fmt::format_to(std::back_inserter(line_), "{}", value);
    }
    line_ += ',';
    return *this;
}

CsvWriter& CsvWriter::count(std::size_t value) {
    line_ += std::to_string(value) + ',';
    return *this;
}

void CsvWriter::end_row() {
    if (line_.ends_with(',')) {
        line_.pop_back();
    }
    line_ += '\n';
    *out_ << line_;
    line_.clear();
}

void CsvWriter::row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
        text(cell);
    }
    end_row();
}

}  // namespace foldspan::io
