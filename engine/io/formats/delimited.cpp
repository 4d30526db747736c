#include "io/formats/delimited.hpp"

#include "base/text.hpp"
#include "io/formats/limits.hpp"

namespace foldspan::io {
namespace {

/// Unlike std::count, this sums in bytes, which vectorises sixteen wide.
std::size_t count_byte(std::string_view text, char wanted) {
    constexpr std::size_t block = 240;
    std::size_t total = 0;
    for (std::size_t start = 0; start < text.size(); start += block) {
        unsigned char count = 0;
        for (const char byte : text.substr(start, block)) {
            count = static_cast<unsigned char>(count + (byte == wanted ? 1 : 0));
        }
        total += count;
    }
    return total;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view no_break_space = "\xc2\xa0";
    const auto is_blank = [](char byte) { return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\n'; };
    while (!text.empty() && (is_blank(text.front()) || text.starts_with(no_break_space))) {
        text.remove_prefix(is_blank(text.front()) ? 1 : no_break_space.size());
    }
    while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
        text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
    }
    return text;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
    return line;
}

void append_cell(std::string& line, std::string_view text, char delimiter) {
    if (text.find(delimiter) == std::string_view::npos && text.find_first_of("\"\r\n") == std::string_view::npos) {
        line += text;
        return;
    }
    line += '"';
    for (const char byte : text) {
        line.append(byte == '"' ? 2 : 1, byte);
    }
    line += '"';
}

CellCursor::CellCursor(std::string_view text, char delimiter)
    : at_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter) {
    if (delimiter_ == ' ') {
        at_ = after_blanks(at_);
    }
}

const char* CellCursor::after_blanks(const char* position) const {
    while (position != end_ && (*position == ' ' || (*position == '\t' && delimiter_ != '\t'))) {
        ++position;
    }
    return position;
}

void CellCursor::pass_delimiter(const char* position) {
    at_ = delimiter_ == ' ' ? after_blanks(position) : position;
    done_ = ends_line(at_);
    if (!done_ && delimiter_ != ' ') {
        ++at_;
    }
}

Cell CellCursor::next() {
    const char* position = after_blanks(at_);
    if (position != end_ && *position == '"') {
        if (const auto cell = next_quoted(position)) {
            return *cell;
        }
    }
    while (!ends_cell(position)) {
        ++position;
    }
    const Cell cell{{at_, position}};
    pass_delimiter(position);
    return cell;
}

/// As R's write.table escapes quotes. A path that ends in a backslash differs in that the next quote opens a cell.
std::optional<Cell> CellCursor::next_escaped(std::string_view inside) {
    std::size_t close = inside.find('"');
    while (close != std::string_view::npos && inside[close - 1] == '\\') {
        close = inside.find_first_of("\"\r\n", close + 1);
        close = close != std::string_view::npos && inside[close] == '"' ? close : std::string_view::npos;
    }
    if (close == std::string_view::npos || ends_cell(inside.data() + close - 1) ||
        !finish_at(inside.data() + close + 1)) {
        return std::nullopt;
    }
    return Cell{inside.substr(0, close), true, true};
}

std::optional<Cell> CellCursor::next_quoted(const char* quote) {
    const std::string_view inside(quote + 1, end_);
    std::size_t close = inside.find('"');
    if (close != std::string_view::npos && close > 0 && inside[close - 1] == '\\' &&
        (delimiter_ == ' ' || delimiter_ == '\t')) {
        if (const auto cell = next_escaped(inside)) {
            return cell;
        }
    }
    while (close != std::string_view::npos && inside.substr(close + 1, 1) == "\"") {
        close = inside.find('"', close + 2);
    }
    if (close != std::string_view::npos) {
        const Cell cell{inside.substr(0, close), true};
        const char* after = inside.data() + close + 1;
        if (finish_at(after) || finish_at(after_blanks(after))) {
            return cell;
        }
        // As in "5" pipe. Across lines, such a cell more likely has swallowed rows.
        if (cell.raw.find_first_of("\r\n") == std::string_view::npos) {
            return std::nullopt;
        }
    }
    at_ = end_;
    done_ = broken_ = true;
    return Cell{};
}

RecordScanner::RecordScanner(std::string_view text, char delimiter, std::string file)
    : rest_(text), delimiter_(delimiter), file_(std::move(file)) {
    constexpr char dos_end_of_file = '\x1a';
    if (rest_.ends_with(dos_end_of_file)) {
        rest_.remove_suffix(1);
    }
}

void RecordScanner::fail(const std::string& cause) const { throw_error("{}, line {}: {}", file_, line_, cause); }

std::string_view RecordScanner::current_line() {
    if (line_feed_ == nullptr || line_feed_ < rest_.data()) {
        line_feed_ = rest_.data() + std::min(rest_.find('\n'), rest_.size());
    }
    const std::string_view line(rest_.data(), line_feed_);
    return line.substr(0, line.find('\r'));
}

void RecordScanner::pass(std::size_t length) {
    rest_.remove_prefix(length);
    rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : std::min<std::size_t>(rest_.size(), 1));
    if (++line_ > read_limits::lines) {
        fail("the file has more lines than the limit. Use a sample of its rows.");
    }
}

void RecordScanner::skip_lines(std::size_t count) {
    for (; count > 0 && !rest_.empty(); --count) {
        pass(current_line().size());
    }
}

std::string_view RecordScanner::measure_cells() {
    CellCursor cursor(rest_, delimiter_);
    for (width_ = 0; !cursor.done() && width_ <= read_limits::columns; ++width_) {
        if (cursor.next().raw.size() > read_limits::cell_bytes) {
            fail(fmt::format("cell {} is longer than the limit of {} bytes. Check its quotes and the delimiter.",
                             width_ + 1, read_limits::cell_bytes));
        }
    }
    if (cursor.broken()) {
        fail(fmt::format("the quote that opens cell {} is not closed at the end of a cell. Close or remove it.",
                         width_));
    }
    return rest_.substr(0, rest_.size() - cursor.rest().size());
}

bool is_empty_from(std::size_t first, std::string_view record, char delimiter) {
    CellCursor cursor(record, delimiter);
    for (std::size_t column = 0; !cursor.done(); ++column) {
        if (!trimmed(cursor.next().raw).empty() && column >= first) {
            return false;
        }
    }
    return true;
}

std::optional<Record> RecordScanner::next() {
    while (!rest_.empty()) {
        std::string_view text = current_line();
        const std::size_t line_length = text.size();
        if (delimiter_ == ' ' || text.size() > read_limits::cell_bytes || text.find('"') != std::string_view::npos) {
            text = measure_cells();
        } else {
            width_ = count_byte(text, delimiter_) + 1;
        }
        if (width_ > read_limits::columns || text.size() > read_limits::line_bytes) {
            fail(fmt::format("the row is beyond the limit of {} columns or {} MiB. Check the line ends.",
                             read_limits::columns, read_limits::line_bytes / read_limits::mebibyte));
        }
        const Record record{text.data(), static_cast<Index>(text.size()), static_cast<Index>(line_)};
        // A quoted cell may go on over further lines.
        std::string_view further = text.substr(line_length);
        for (take_line(further); !further.empty(); take_line(further)) {
            ++line_;
        }
        pass(text.size());
        if (text == lone_gap || !is_empty_from(0, text, delimiter_)) {
            return record;
        }
    }
    return std::nullopt;
}

}  // namespace foldspan::io
