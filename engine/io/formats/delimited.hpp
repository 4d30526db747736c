#pragma once

#include <foldspan/matrix.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace foldspan::io {

/// A cell as it stands in the text, less its enclosing quotes.
struct Cell {
    std::string_view raw{};
    bool quoted = false;
    bool escaped = false;  ///< Its inner quotes follow a backslash, and are not doubled.
};

/// Without outer blanks, the no-break space among them.
std::string_view trimmed(std::string_view text);

/// Takes the first line off a text.
std::string_view take_line(std::string_view& text);

/// Appends a cell, in quotes if it holds the delimiter, a quote or a line break.
void append_cell(std::string& line, std::string_view text, char delimiter);

/// Walks through the cells of the record that starts a text. The delimiter ' ' stands for any run of blanks.
class CellCursor {
public:
    CellCursor(std::string_view text, char delimiter);

    [[nodiscard]] bool done() const { return done_; }
    /// Whether a quote was opened and not properly closed, which ends the record.
    [[nodiscard]] bool broken() const { return broken_; }
    /// What is left of the text.
    [[nodiscard]] std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

    /// Past the record's end, cells are empty.
    Cell next();

    /// Moves on if the current cell ends at `position`, for a caller that has parsed it in place.
    bool finish_at(const char* position) {
        if (delimiter_ != ' ' && position != end_ && *position == delimiter_) {
            at_ = position + 1;
            return true;
        }
        if (!ends_cell(position)) {
            return false;
        }
        pass_delimiter(position);
        return true;
    }

private:
    [[nodiscard]] bool ends_line(const char* position) const {
        return position == end_ || *position == '\n' || *position == '\r';
    }
    [[nodiscard]] bool ends_cell(const char* position) const {
        return ends_line(position) || *position == delimiter_ || (delimiter_ == ' ' && *position == '\t');
    }
    [[nodiscard]] const char* after_blanks(const char* position) const;
    void pass_delimiter(const char* position);
    std::optional<Cell> next_quoted(const char* quote);
    std::optional<Cell> next_escaped(std::string_view inside);

    const char* at_;
    const char* end_;
    char delimiter_;
    bool done_ = false;
    bool broken_ = false;
};

/// One row of a table: a line, or several where a quoted cell holds line breaks.
struct Record {
    const char* begin = nullptr;
    Index length = 0;
    Index line = 0;  ///< From 1.

    [[nodiscard]] std::string_view text() const { return {begin, length}; }
};

/// Whether a record's cells are all empty from the column `first` on.
bool is_empty_from(std::size_t first, std::string_view record, char delimiter);

/// How pandas writes a gap in a table of one column.
inline constexpr std::string_view lone_gap = R"("")";

/// Cuts a text into records, and passes over those whose cells are all empty, but for a lone gap.
class RecordScanner {
public:
    RecordScanner(std::string_view text, char delimiter, std::string file);

    void skip_lines(std::size_t count);

    /// Throws Error for an unclosed quote, and past the limits on lines, cells and columns.
    std::optional<Record> next();
    /// The number of cells in the last record.
    [[nodiscard]] std::size_t width() const { return width_; }

private:
    std::string_view current_line();
    std::string_view measure_cells();
    void pass(std::size_t length);
    [[noreturn]] void fail(const std::string& cause) const;

    std::string_view rest_;
    char delimiter_;
    std::string file_;
    const char* line_feed_ = nullptr;  ///< The next one, remembered so that a text without any is searched once.
    std::size_t line_ = 1;
    std::size_t width_ = 0;
};

}  // namespace foldspan::io
