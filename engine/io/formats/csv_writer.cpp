#include "io/formats/csv_writer.hpp"

#include "io/formats/cell_syntax.hpp"

#include <fmt/core.h>

#include <cmath>
#include <iterator>
#include <ostream>

namespace foldspan::io {

void CsvWriter::start_cell() {
    if (in_row_) {
        line_ += ',';
    }
    in_row_ = true;
}

CsvWriter& CsvWriter::text(std::string_view value) {
    start_cell();
    // Spreadsheets in many countries split at semicolons, which would let a formula start in the middle of a cell.
    append_cell(line_, guarded(value), value.find(';') == std::string_view::npos ? ',' : ';');
    return *this;
}

CsvWriter& CsvWriter::number(double value) {
    start_cell();
    if (!std::isnan(value)) {
        fmt::format_to(std::back_inserter(line_), "{}", value);
    }
    return *this;
}

CsvWriter& CsvWriter::count(std::size_t value) {
    start_cell();
    line_ += std::to_string(value);
    return *this;
}

void CsvWriter::end_row() {
    line_ += '\n';
    *out_ << line_;
    line_.clear();
    in_row_ = false;
}

void CsvWriter::row(const std::vector<std::string>& cells) {
    for (const std::string& cell : cells) {
        text(cell);
    }
    end_row();
}

}  // namespace foldspan::io
