#include "io/formats/table.hpp"

#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"
#include "io/formats/passes.hpp"

#include <cmath>
#include <set>

namespace foldspan::io {

Table::Table(Grid grid) : grid_(std::make_shared<const Grid>(std::move(grid))) {}

Table::Table(Frame frame, const FileFormat& format) {
    Grid grid{.file = frame.name,
              .syntax = CellSyntax({}, format, false),
              .names = frame.names,
              .header = !frame.names.empty(),
              .nominal = frame.categories,
              .line_word = "row"};
    std::set<std::string_view> taken;
    for (const std::string& name : frame.names) {
        if (!taken.insert(name).second) {
            throw_error("{} has several columns named {}. Give each a name of its own.", frame.name, in_quotes(name));
        }
    }
    while (grid.names.size() < frame.texts.size() + frame.numbers.cols) {
        grid.names.push_back(unnamed_column(grid.names.size()));
    }
    if (frame.numbers.rows == 0 || grid.names.empty()) {
        throw_error("{} is {} x {}. Give it at least one row and one column.", frame.name, frame.numbers.rows,
                    grid.names.size());
    }
    grid.textual = mapped(frame.texts, [](const auto& text) { return text.first; });
    grid_ = std::make_shared<const Grid>(std::move(grid));
    frame_ = std::make_shared<const Frame>(std::move(frame));
}

std::optional<std::size_t> Table::number_column(std::size_t column) const {
    const auto [first, end] = std::ranges::equal_range(grid_->textual, column);
    return first != end ? std::nullopt
                        : std::optional(column - static_cast<std::size_t>(first - grid_->textual.begin()));
}

Table Table::read(const std::filesystem::path& path, const FileFormat& format,
                  const std::vector<std::string>& expected) {
    return reading_file(path, [&] {
        return Table(parse_any_format(Bytes::load(path, format.map), file_label(path), format, expected));
    });
}

Table Table::parse(std::string bytes, const std::string& file, const FileFormat& format,
                   const std::vector<std::string>& expected) {
    return Table(parse_any_format(Bytes(std::move(bytes)), file, format, expected));
}

const std::string& Table::file() const { return grid_->file; }
const std::vector<std::string>& Table::names() const { return grid_->names; }
std::size_t Table::rows() const { return frame_ ? frame_->numbers.rows : grid_->records.size(); }
bool Table::has_row_names() const { return grid_->row_names; }
const std::vector<std::string>& Table::notices() const { return grid_->notices; }

std::optional<std::size_t> Table::find(std::string_view name) const { return find_name(names(), name, file()); }

std::size_t Table::column(std::string_view name) const {
    if (const auto found = find(name)) {
        return *found;
    }
    throw Error(no_such_column(names(), name, file()));
}

std::string Table::text(std::size_t row, std::size_t column) const {
    const auto place = static_cast<Index>(row);
    return frame_ ? read_factor(*this, {&place, 1}, column).labels().front() : cell_text(grid_->cell(row, column));
}

std::vector<std::string> Table::texts(std::size_t column) const {
    if (frame_) {
        return labels(column);
    }
    return mapped(rows(), [&](std::size_t row) { return grid_->syntax.text(grid_->cell(row, column)); });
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
            throw_error("{}: expected a whole number from 0 to {}, not {}.", place(row, column),
                        std::numeric_limits<Index>::max() - 1, in_quotes(text(row, column)));
        }
        whole[row] = static_cast<Index>(value);
    }
    return whole;
}

bool Table::is_numeric(std::size_t column) const {
    return take_census(*this, first_indices(rows()), {&column, 1}).front().words == 0;
}

std::string Table::place(std::size_t row) const {
    return frame_ ? fmt::format("{}, row {}", file(), row + frame_->counts_from) : grid_->place(grid_->records[row]);
}

std::string Table::place(std::size_t row, std::size_t column) const {
    const std::string name = names()[column] == unnamed_column(column) ? "" : " (" + in_quotes(names()[column]) + ")";
    if (grid_->transposed_lines.empty()) {
        return fmt::format("{}, column {}{}", place(row), column + (frame_ ? frame_->counts_from : 1), name);
    }
    return fmt::format("{}, {} {}{}, column {}", file(), grid_->line_word, grid_->transposed_lines[column], name,
                       grid_->records[row].line);
}

}  // namespace foldspan::io
