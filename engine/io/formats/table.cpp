#include "io/formats/table.hpp"

#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/names.hpp"

#include <set>

namespace foldspan::io {

Table::Table(Frame frame, const FileFormat& format) {
    Grid grid{.file = frame.name,
              .syntax = CellSyntax({}, format, false),
              .names = frame.names,
              .header = !frame.names.empty(),
              .nominal = frame.categories,
              .line_word = "row"};
    std::set<std::string_view> taken;
    for (const std::string& name : frame.names) {
        refuse_if(!taken.insert(name).second, "{} has several columns named {}. Give each a name of its own.",
                  frame.name, in_quotes(name));
    }
    while (grid.names.size() < frame.texts.size() + frame.numbers.cols) {
        grid.names.push_back(unnamed_column(grid.names.size()));
    }
    refuse_if(frame.numbers.rows == 0 || grid.names.empty(), "{} is {} x {}. Give it at least one row and one column.",
              frame.name, frame.numbers.rows, grid.names.size());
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

Factor Table::factor(std::size_t column) const { return read_factor(*this, first_indices(rows()), column); }

std::vector<double> Table::numbers(std::size_t column, Infinities infinities) const {
    return read_numbers(*this, first_indices(rows()), column, infinities);
}

Census Table::census(std::size_t column) const { return take_census(*this, first_indices(rows()), {&column, 1})[0]; }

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
