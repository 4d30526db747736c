#include "io/formats/table.hpp"

#include "base/indices.hpp"
#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"
#include "io/formats/passes.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <cmath>

namespace foldspan::io {

Table::Table(Grid grid) : grid_(std::make_shared<const Grid>(std::move(grid))) {}

Table Table::read(const std::filesystem::path& path, const FileFormat& format,
                  const std::vector<std::string>& expected) {
    return reading_file(path,
                        [&] { return Table(parse_any_format(Bytes::load(path), file_label(path), format, expected)); });
}

Table Table::parse(std::string bytes, const std::string& file, const FileFormat& format,
                   const std::vector<std::string>& expected) {
    return Table(parse_any_format(Bytes(std::move(bytes)), file, format, expected));
}

const std::string& Table::file() const { return grid_->file; }
const std::vector<std::string>& Table::names() const { return grid_->names; }
std::size_t Table::rows() const { return grid_->records.size(); }
bool Table::has_row_names() const { return grid_->row_names; }
const std::vector<std::string>& Table::notices() const { return grid_->notices; }

std::optional<std::size_t> Table::find(std::string_view name) const { return find_name(names(), name, file()); }

std::size_t Table::column(std::string_view name) const {
    if (const auto found = find(name)) {
        return *found;
    }
    throw Error(no_such_column(names(), name, file()));
}

std::vector<std::string> Table::texts(std::size_t column) const {
    std::vector<std::string> cells(rows());
    for (std::size_t row = 0; row < cells.size(); ++row) {
        cells[row] = grid_->syntax.text(grid_->cell(row, column));
    }
    return cells;
}

std::vector<std::string> Table::labels(std::size_t column) const {
    return read_factor(*this, first_indices(rows()), column).labels();
}

std::vector<double> Table::numbers(std::size_t column, Infinities infinities) const {
    std::vector<double> values(rows());
    read_numbers(*this, first_indices(rows()), {{column, 0}}, {values.data(), rows(), 1}, infinities);
    return values;
}

std::vector<Index> Table::indices(std::size_t column) const {
    const std::vector<double> values = numbers(column);
    std::vector<Index> whole(values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        const double value = values[row];
        if (value != std::floor(value) || value < 0 || value >= std::numeric_limits<Index>::max()) {
            throw Error(fmt::format("{}: expected a whole number from 0 to {}, not {}.", place(row, column),
                                    std::numeric_limits<Index>::max() - 1,
                                    in_quotes(cell_text(grid_->cell(row, column)))));
        }
        whole[row] = static_cast<Index>(value);
    }
    return whole;
}

bool Table::is_numeric(std::size_t column) const {
    return take_census(*this, first_indices(rows()), {&column, 1}).front().words == 0;
}

std::string Table::place(std::size_t row) const { return grid_->place(grid_->records[row]); }

std::string Table::place(std::size_t row, std::size_t column) const {
    const std::string name = names()[column] == unnamed_column(column) ? "" : " (" + in_quotes(names()[column]) + ")";
    if (grid_->transposed_lines.empty()) {
        return fmt::format("{}, column {}{}", place(row), column + 1, name);
    }
    return fmt::format("{}, {} {}{}, column {}", file(), grid_->line_word, grid_->transposed_lines[column], name,
                       grid_->records[row].line);
}

}  // namespace foldspan::io
