#include "io/datasets/name_parts.hpp"

#include "base/text.hpp"
#include "io/formats/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace foldspan::io {
namespace {

/// 0 unless the text is a whole number.
std::size_t count_in(std::string_view text) {
    std::size_t count = 0;
    const char* end = text.data() + text.size();
    return std::from_chars(text.data(), end, count).ptr == end ? count : 0;
}

NamePart part_in(std::string_view selector) {
    const std::size_t colon = selector.rfind(':');
    const std::string_view range = colon == std::string_view::npos ? "" : selector.substr(colon + 1);
    const std::size_t dots = range.find("..");
    const std::size_t first = count_in(range.substr(0, dots));
    const std::size_t last = dots == std::string_view::npos ? first : count_in(range.substr(dots + 2));
    return first > 0 && last >= first ? NamePart{first, last} : NamePart();
}

std::optional<std::string_view> part_of(std::string_view name, const NamePart& part) {
    std::size_t begin = 0;
    std::size_t start = 0;
    for (std::size_t number = 1; number < part.last; ++number) {
        const std::size_t found = name.find(part.separator, start);
        if (found == std::string_view::npos) {
            return std::nullopt;
        }
        start = found + part.separator.size();
        begin = number < part.first ? start : begin;
    }
    return name.substr(0, name.find(part.separator, start)).substr(begin);
}

}  // namespace

std::string NamePart::suffix() const {
    return first == 0 ? "" : first == last ? fmt::format(":{}", first) : fmt::format(":{}..{}", first, last);
}

std::string without_part(const std::string& selector) {
    return part_in(selector).first > 0 ? selector.substr(0, selector.rfind(':')) : selector;
}

Field find_field(const ColumnSelector& columns, const std::string& selector, const FileFormat& format) {
    NamePart part = part_in(selector);
    if (part.first == 0 || columns.find(selector)) {
        return {columns.one(selector)};
    }
    if (format.name_separator.empty()) {
        throw Error("FileFormat::name_separator is empty. Give what stands between the parts of a name, such as _.");
    }
    part.separator = format.name_separator;
    return {columns.one(without_part(selector)), std::move(part)};
}

std::pair<Table, std::size_t> table_of(const Table& table, const Field& field) {
    if (field.part.first == 0) {
        return {table, field.column};
    }
    const Grid& whole = table.grid();
    const std::vector<std::string> names = table.texts(field.column);
    std::vector<std::string> cells(names.size());
    std::vector<Index> lines(names.size());
    for (std::size_t row = 0; row < names.size(); ++row) {
        const auto part = part_of(names[row], field.part);
        if (!part && !names[row].empty()) {
            throw Error(fmt::format(
                "{}: {} has no part {} between the marks {}. Correct it, or give FileFormat::name_separator.",
                table.place(row, field.column), in_quotes(names[row]), field.part.last,
                in_quotes(field.part.separator)));
        }
        append_cell(cells[row], part.value_or(""), '\t');
        lines[row] = whole.records[row].line;
    }
    Grid grid{.bytes = whole.bytes,
              .file = whole.file,
              .delimiter = '\t',
              .syntax = whole.syntax,
              .line_word = whole.line_word};
    grid.names = {whole.names[field.column] + field.part.suffix()};
    if (!whole.transposed_lines.empty()) {
        grid.transposed_lines = {whole.transposed_lines[field.column]};
    }
    return {Table(with_rows(std::move(grid), {cells.begin(), cells.end()}, lines)), 0};
}

}  // namespace foldspan::io
