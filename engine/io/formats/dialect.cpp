#include "base/text.hpp"
#include "io/formats/layout.hpp"
#include "io/formats/limits.hpp"
#include "io/formats/names.hpp"

#include <map>

namespace foldspan::io {
namespace {

SampleRow split_record(const Record& record, char delimiter) {
    SampleRow row{record};
    for (CellCursor cursor(record.text(), delimiter); !cursor.done();) {
        row.cells.push_back(cursor.next());
        if (!trimmed(row.cells.back().raw).empty()) {
            ++row.filled;
            row.extent = row.cells.size();
        }
    }
    // NumPy puts this sign before a header, and between blanks it would count as a cell.
    if (delimiter == ' ' && record.text().starts_with("# ") && row.filled > 1) {
        row.cells.erase(row.cells.begin());
        --row.filled;
        --row.extent;
    }
    return row;
}

constexpr NumberMarks point_marks{'.', ','};
constexpr NumberMarks comma_marks{',', '.'};

/// 0 if the delimiter does not give a table of two columns or more.
double delimiter_score(const Sample& sample, char delimiter, const ExpectedNames& expected) {
    const std::size_t width = usual_width(sample);
    if (width < 2) {
        return 0;
    }
    // A lone name over cells such as 1,5 or "New York" heads a single column.
    if (width == 2 && sample.front().cells.size() == 1 && expected.find_in(sample.front())) {
        return 0;
    }
    double regular_rows = 0;
    double bytes = 0;
    double numeric_bytes = 0;
    bool named = false;
    for (const SampleRow& row : sample) {
        regular_rows += row.cells.size() == width ? 1 : 0;
        bytes += row.record.length;
        named = named || (2 * row.cells.size() >= width && row.cells.size() > 1 && expected.find_in(row));
        for (const Cell& cell : row.cells) {
            const std::string_view text = trimmed(cell.raw);
            if (parse_number(text, point_marks) || parse_number(text, comma_marks)) {
                numeric_bytes += static_cast<double>(text.size());
            }
        }
    }
    // Blanks occur inside the cells of other tables too, so they have to win clearly.
    const double prior = delimiter == ' ' ? 0.5 : 1;
    return prior + regular_rows / static_cast<double>(sample.size()) + numeric_bytes / bytes + (named ? 1 : 0);
}

/// What the cells that hold a point or a comma say about one way of reading them.
struct MarkEvidence {
    std::size_t certain = 0;      ///< Cells that only this way can read.
    bool grouped = false;         ///< Whether one of those has a thousands mark.
    std::string_view doubtful{};  ///< A cell such as 1.234, with this way's decimal mark, that the other can read too.
    Index doubtful_line = 0;
};

MarkEvidence weigh(std::span<const SampleRow> rows, NumberMarks marks) {
    MarkEvidence evidence;
    for (const SampleRow& row : rows) {
        for (const Cell& cell : row.cells) {
            const std::string_view text = trimmed(cell.raw);
            const bool has_decimal = text.find(marks.decimal) != std::string_view::npos;
            const bool has_thousands = text.find(marks.thousands) != std::string_view::npos;
            if (!(has_decimal || has_thousands) || !parse_number(text, marks)) {
                continue;
            }
            if (!parse_number(text, {marks.thousands, marks.decimal})) {
                ++evidence.certain;
                evidence.grouped = evidence.grouped || (has_thousands && has_decimal);
            } else if (has_decimal && evidence.doubtful.empty()) {
                evidence.doubtful = text;
                evidence.doubtful_line = row.record.line;
            }
        }
    }
    return evidence;
}

char guess_decimal(const MarkEvidence& point, const MarkEvidence& comma, Grid& grid) {
    if (point.certain + comma.certain > 0) {
        return comma.certain > point.certain ? ',' : '.';
    }
    if (comma.doubtful.empty()) {
        if (grid.delimiter == ';' && !point.doubtful.empty()) {
            grid.notices.push_back(
                fmt::format("{} was read with a decimal point; if it marks thousands, give FileFormat::thousands = .",
                            in_quotes(point.doubtful)));
        }
        return '.';
    }
    refuse_if(grid.delimiter != ';' || !point.doubtful.empty(),
              "{}, line {}: the comma in {} may be a decimal mark or a thousands mark. Give FileFormat::decimal = , or "
              "FileFormat::thousands = ,",
              grid.file, comma.doubtful_line, in_quotes(comma.doubtful));
    return ',';
}

}  // namespace

Sample take_sample(RecordScanner scanner, char delimiter) {
    constexpr std::size_t most_rows = 1000;
    // Wide rows count for no more than this, so that the sample always reaches below the header.
    constexpr std::size_t row_bytes = read_limits::mebibyte / 32;
    constexpr std::size_t most_bytes = 8 * row_bytes;
    Sample sample;
    try {
        for (std::size_t bytes = 0; sample.size() < most_rows && bytes < most_bytes;) {
            const auto record = scanner.next();
            if (!record) {
                break;
            }
            sample.push_back(split_record(*record, delimiter));
            bytes += std::min<std::size_t>(record->length, row_bytes);
        }
    } catch (const Error&) {
        if (sample.empty()) {
            throw;
        }
    }
    return sample;
}

std::size_t usual_width(const Sample& sample) {
    std::map<std::size_t, std::size_t> rows_of_width;
    std::size_t best = 1;
    std::size_t best_weight = 0;
    for (const SampleRow& row : sample) {
        const std::size_t width = row.cells.size();
        // A width counts from its second row on, so that one wordy title does not outweigh a small table.
        const std::size_t weight = rows_of_width[width]++ * width;
        if (weight >= best_weight) {
            best = width;
            best_weight = weight;
        }
    }
    return best;
}

ExpectedNames::ExpectedNames(const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        std::string key = name_key(name);
        if (!key.empty() && !parse_number(key, {})) {
            keys_.push_back(std::move(key));
        }
    }
}

std::optional<std::size_t> ExpectedNames::find_in(const SampleRow& row) const {
    for (std::size_t column = 0; column < row.extent && !empty(); ++column) {
        const Cell cell = row.cells[column];
        if (parse_number(cell.raw, {})) {
            continue;
        }
        const std::string key = name_key(cell_text(cell));
        const bool behind_comment_sign = column == 0 && key.starts_with('#');
        if (std::ranges::any_of(keys_, [&](const std::string& expected) {
                return key == expected || (behind_comment_sign && key.substr(1) == expected);
            })) {
            return column;
        }
    }
    return std::nullopt;
}

char guess_delimiter(std::string_view text, std::size_t skip, const ExpectedNames& expected, const std::string& file) {
    char best = '\t';
    char rival = '\0';
    double best_score = 0;
    std::optional<Error> unreadable;
    for (const char delimiter : {',', ';', '\t', '|', ' '}) {
        RecordScanner scanner(text, delimiter, file);
        scanner.skip_lines(skip);
        double score = 0;
        try {
            score = delimiter_score(take_sample(scanner, delimiter), delimiter, expected);
        } catch (const Error& error) {
            unreadable = unreadable.value_or(error);
        }
        if (score > best_score) {
            best = delimiter;
            best_score = score;
            rival = '\0';
        } else if (score > 0 && score == best_score && delimiter != ' ') {
            rival = delimiter;
        }
    }
    if (best_score == 0 && unreadable) {
        throw Error(*unreadable);
    }
    refuse_if(rival != '\0', "{}: both {} and {} could separate the cells. Choose with FileFormat::delimiter.", file,
              delimiter_name(best), delimiter_name(rival));
    return best;
}

std::string delimiter_name(char delimiter) {
    const std::map<char, std::string> names{{',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {' ', "blanks"}};
    return names.contains(delimiter) ? names.at(delimiter) : in_quotes({&delimiter, 1});
}

NumberMarks guess_number_marks(std::span<const SampleRow> rows, const FileFormat& format, Grid& grid) {
    if (format.thousands) {
        return {format.decimal.value_or(format.thousands == '.' ? ',' : '.'), *format.thousands};
    }
    const MarkEvidence point = weigh(rows, point_marks);
    const MarkEvidence comma = weigh(rows, comma_marks);
    const char decimal = format.decimal ? *format.decimal : guess_decimal(point, comma, grid);
    if (decimal == ',' && !format.decimal) {
        grid.notices.emplace_back("Numbers were read with decimal commas; FileFormat::decimal overrules that.");
    }
    // Without a cell such as 1,234.5 to prove it, 1,234 may be a slip for 1.234, and is refused where it stands.
    if ((decimal == ',' ? comma : point).grouped) {
        return decimal == ',' ? comma_marks : point_marks;
    }
    return {decimal};
}

}  // namespace foldspan::io
