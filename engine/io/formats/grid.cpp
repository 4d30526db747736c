#include "io/formats/grid.hpp"

#include "base/text.hpp"
#include "io/formats/layout.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <cmath>
#include <limits>

namespace foldspan::io {
namespace {

/// The first line and the last of a range such as 2..3.
std::pair<double, double> read_range(const std::string& text) {
    const std::size_t dots = text.find("..");
    const double first = to_number(text.substr(0, dots)).value_or(0);
    const double last = dots == std::string::npos ? first
                        : dots + 2 == text.size() ? std::numeric_limits<double>::max()
                                                  : to_number(text.substr(dots + 2)).value_or(0);
    refuse_if(first < 1 || last < first || first != std::floor(first) || last != std::floor(last),
              "FileFormat::drop_lines takes lines from 1, such as 2, 2..3 or 14.., not {}.", in_quotes(text));
    return {first, last};
}

/// Empties the lines that FileFormat::drop_lines names, so that the others keep their numbers.
void drop_lines(Grid& grid, const std::vector<std::string>& ranges) {
    const auto dropped = mapped(ranges, read_range);
    std::string kept;
    std::size_t count = 0;
    std::string_view rest = grid.bytes.view();
    for (std::size_t line = 1; !rest.empty(); ++line) {
        const std::string_view text = take_line(rest);
        const auto number = static_cast<double>(line);
        const bool is_dropped = std::ranges::any_of(
            dropped, [&](const auto& range) { return number >= range.first && number <= range.second; });
        kept.append(is_dropped ? "" : text) += '\n';
        if (is_dropped && count++ == 0) {
            grid.dropped = text;
        }
    }
    grid.bytes = Bytes(std::move(kept));
    grid.notices.push_back(fmt::format("Left out {} by FileFormat::drop_lines.", counted(count, grid.line_word)));
}

/// The delimiter of Excel's first line "sep=;".
std::optional<char> announced_delimiter(std::string_view text) {
    const std::string_view line = text.substr(0, text.substr(0, 8).find_first_of("\r\n"));
    return line.starts_with("sep=") && line.find_first_of(",;:|\t") == 4 && line.size() == 5
               ? std::optional(line.back())
               : std::nullopt;
}

std::size_t extent_of(std::span<const SampleRow> rows) { return std::ranges::max(rows, {}, &SampleRow::extent).extent; }

void name_columns(Grid& grid, std::span<const SampleRow> rows, const FileFormat& format) {
    const SampleRow& top = rows.front();
    const bool corner_missing = grid.header && format.row_names.value_or(true) && lacks_corner(rows, grid.syntax);
    // Empty names at the end are trailing separators, unless there is data below them.
    const std::size_t count = corner_missing ? top.extent : std::min(top.cells.size(), extent_of(rows));
    grid.names.resize(corner_missing ? 1 : 0);
    for (const Cell& cell : std::span(top.cells).first(count)) {
        grid.names.push_back(grid.header ? cell_text(cell) : "");
    }
    if (grid.names.front().starts_with("# ")) {
        grid.names.front().erase(0, 2);
    }
    const std::string& first = grid.names.front();
    grid.row_names = format.row_names.value_or(grid.header && (first.empty() || first == "Unnamed: 0"));
    for (std::size_t column = 0; column < grid.names.size(); ++column) {
        if (grid.names[column].empty()) {
            grid.names[column] = unnamed_column(column);
        }
    }
}

[[noreturn]] void refuse_row(const Grid& grid, const Record& record, std::size_t width) {
    const std::size_t columns = grid.names.size();
    throw_error("{}, {} {}: the row has {}, but {} has {}. {} The cells were split at {}.", grid.file, grid.line_word,
                record.line, counted(width, "cell"), grid.header ? "the header" : "the first row", columns,
                width > columns ? "Name every column, and quote cells that hold the delimiter."
                                : "Complete or remove the row, or give it to FileFormat::drop_lines.",
                delimiter_name(grid.delimiter));
}

/// Collects the records of a grid whose columns are known.
void collect_rows(Grid& grid, RecordScanner& scanner) {
    const std::size_t columns = grid.names.size();
    const char* released = grid.bytes.view().data();
    std::size_t skipped = 0;
    Record first_skipped;
    std::optional<Record> footnote;
    while (const auto record = scanner.next()) {
        const std::string_view text = record->text();
        const std::size_t width = scanner.width();
        if (width == columns || (width > columns && is_empty_from(columns, text, grid.delimiter))) {
            if (footnote) {
                refuse_row(grid, *footnote, 1);
            }
            grid.records.push_back(*record);
        } else if (text != lone_gap) {
            if (!is_comment(text)) {
                // A sentence below the table is a note. Anything else may be a row that was cut short.
                if (width > 1 || trimmed(text).find(' ') == std::string_view::npos) {
                    refuse_row(grid, *record, width);
                }
                footnote = footnote.value_or(*record);
            }
            if (skipped++ == 0) {
                first_skipped = *record;
            }
        }
        if (static_cast<std::size_t>(record->begin - released) > read_limits::mebibyte) {
            grid.bytes.release({released, record->begin});
            released = record->begin;
        }
    }
    if (skipped > 0) {
        grid.notices.push_back(fmt::format("Skipped {} of comments or notes, starting at {} {}: {}.",
                                           counted(skipped, grid.line_word), grid.line_word, first_skipped.line,
                                           in_quotes(first_skipped.text())));
    }
}

void append_as_found(std::string& text, Cell cell, char delimiter) {
    // Each line of the new text has to stand for one column of the file.
    std::string raw(cell.raw);
    std::ranges::replace_if(raw, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
    if (cell.escaped) {
        append_cell(text, cell_text(cell), delimiter);
    } else if (cell.quoted) {
        text.append(1, '"').append(raw) += '"';
    } else {
        append_cell(text, raw, delimiter);
    }
}

/// Rewrites the text with its columns as rows.
void transpose(Grid& grid, RecordScanner& scanner, std::span<const SampleRow> rows) {
    const bool corner_missing = lacks_corner(rows, grid.syntax);
    const std::size_t width = std::min(rows.front().cells.size() + (corner_missing ? 1 : 0), extent_of(rows));
    grid.names.resize(width);
    if (corner_missing) {
        grid.records.push_back(*scanner.next());
    }
    collect_rows(grid, scanner);
    refuse_if(grid.records.size() > read_limits::columns,
              "{} would have more than the limit of {} columns. Leave out FileFormat::transpose.", grid.file,
              read_limits::columns);
    std::vector<CellCursor> cursors = mapped(grid.records.size(), [&](std::size_t row) { return grid.cursor(row); });
    grid.transposed_lines = mapped(grid.records, &Record::line);
    grid.delimiter = grid.delimiter == ' ' ? '\t' : grid.delimiter;
    std::string text;
    text.reserve(grid.bytes.view().size() + width);
    for (std::size_t column = 0; column < width; ++column) {
        for (std::size_t row = 0; row < cursors.size(); ++row) {
            text.append(row > 0 ? 1 : 0, grid.delimiter);
            append_as_found(text, corner_missing && row == 0 && column == 0 ? Cell{} : cursors[row].next(),
                            grid.delimiter);
        }
        text += '\n';
    }
    grid.records.clear();
    grid.names.clear();
    grid.bytes = Bytes(std::move(text));
}

Sample sample_of(const Grid& grid, const RecordScanner& scanner) {
    Sample sample = take_sample(scanner, grid.delimiter);
    refuse_if(sample.empty() || extent_of(sample) == 0, "{} holds no rows.", grid.file);
    return sample;
}

void skip_titles(Grid& grid, RecordScanner& scanner, Sample& sample, const ExpectedNames& expected) {
    const std::size_t start = find_table_start(sample, expected);
    if (start == 0) {
        return;
    }
    grid.notices.push_back(fmt::format("Skipped {} above the table, starting with {}; FileFormat::skip overrules that.",
                                       counted(start, grid.line_word), in_quotes(sample.front().record.text())));
    for (std::size_t row = 0; row < start; ++row) {
        scanner.next();
    }
    sample = sample_of(grid, scanner);
}

}  // namespace

std::string Grid::place(const Record& record) const {
    return fmt::format("{}, {} {}", file, transposed_lines.empty() ? line_word : "column", record.line);
}

Cell Grid::cell(std::size_t row, std::size_t column) const {
    CellCursor cells = cursor(row);
    for (; column > 0; --column) {
        cells.next();
    }
    return cells.next();
}

Grid with_rows(Grid grid, const std::vector<std::string_view>& texts, std::span<const Index> lines) {
    std::string whole;
    for (const std::string_view text : texts) {
        whole.append(text) += '\n';
        check_expansion(whole.size(), grid.bytes.view().size(), grid.file);
    }
    grid.bytes = Bytes(std::move(whole));
    grid.records.clear();
    const char* next = grid.bytes.view().data();
    for (std::size_t row = 0; row < texts.size(); ++row) {
        grid.records.push_back({next, static_cast<Index>(texts[row].size()), lines[row]});
        next += texts[row].size() + 1;
    }
    return grid;
}

Grid parse_delimited(Grid grid, const FileFormat& format, const std::vector<std::string>& expected_names) {
    if (!format.drop_lines.empty()) {
        drop_lines(grid, format.drop_lines);
    }
    const ExpectedNames expected(expected_names);
    const std::string_view text = grid.bytes.view();
    const auto announced = announced_delimiter(text);
    const std::size_t skip = format.skip.value_or(announced ? 1 : 0);
    const auto known = format.delimiter ? format.delimiter : announced;
    grid.delimiter = known ? *known : guess_delimiter(text, skip, expected, grid.file);

    RecordScanner scanner(text, grid.delimiter, grid.file);
    scanner.skip_lines(skip);
    Sample sample = sample_of(grid, scanner);
    if (!format.skip) {
        skip_titles(grid, scanner, sample, format.transpose ? ExpectedNames({}) : expected);
    }
    // A header's numbers are names, and need not be spelled as those below.
    const auto numbers = std::span(sample).subspan(sample.size() > 1 ? 1 : 0);
    grid.syntax = CellSyntax(guess_number_marks(numbers, format, grid), format);
    if (format.transpose) {
        transpose(grid, scanner, sample);
        scanner = RecordScanner(grid.bytes.view(), grid.delimiter, grid.file);
        sample = sample_of(grid, scanner);
    }

    grid.header = format.header ? *format.header : guess_header(sample, grid, expected);
    if (grid.header && format.annotations.empty()) {
        refuse_second_axis(sample, grid);
    }
    name_columns(grid, sample, format);
    if (grid.header) {
        scanner.next();
    } else if (!format.header) {
        grid.notices.emplace_back(
            "The first row was read as data, not as a header; FileFormat::header = true overrules that.");
    }
    collect_rows(grid, scanner);
    refuse_if(grid.records.empty(), "{} has a header but no rows of data.", grid.file);
    return grid;
}

}  // namespace foldspan::io
