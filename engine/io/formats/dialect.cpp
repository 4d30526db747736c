#include "io/formats/dialect.hpp"

#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace foldspan::io {
namespace {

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

char guess_decimal(const MarkEvidence& point, const MarkEvidence& comma, char delimiter, const std::string& file,
                   std::vector<std::string>& notices) {
    if (point.certain + comma.certain > 0) {
        return comma.certain > point.certain ? ',' : '.';
    }
    if (comma.doubtful.empty()) {
        if (delimiter == ';' && !point.doubtful.empty()) {
            notices.push_back(
                fmt::format("{} was read with a decimal point; if it marks thousands, give FileFormat::thousands = .",
                            in_quotes(point.doubtful)));
        }
        return '.';
    }
    if (delimiter != ';' || !point.doubtful.empty()) {
        throw Error(
            fmt::format("{}, line {}: the comma in {} may be a decimal mark or a thousands mark. Give "
                        "FileFormat::decimal = , or FileFormat::thousands = ,",
                        file, comma.doubtful_line, in_quotes(comma.doubtful)));
    }
    return ',';
}

}  // namespace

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
    if (rival != '\0') {
        throw Error(fmt::format("{}: both {} and {} could separate the cells. Choose with FileFormat::delimiter.", file,
                                delimiter_name(best), delimiter_name(rival)));
    }
    return best;
}

std::string delimiter_name(char delimiter) {
    switch (delimiter) {
        case ',':
            return "commas";
        case ';':
            return "semicolons";
        case '\t':
            return "tabs";
        case ' ':
            return "blanks";
        default:
            return in_quotes({&delimiter, 1});
    }
}

NumberMarks guess_number_marks(std::span<const SampleRow> rows, char delimiter, const FileFormat& format,
                               const std::string& file, std::vector<std::string>& notices) {
    if (format.thousands) {
        return {format.decimal.value_or(format.thousands == '.' ? ',' : '.'), *format.thousands};
    }
    const MarkEvidence point = weigh(rows, point_marks);
    const MarkEvidence comma = weigh(rows, comma_marks);
    const char decimal = format.decimal ? *format.decimal : guess_decimal(point, comma, delimiter, file, notices);
    if (decimal == ',' && !format.decimal) {
        notices.emplace_back("Numbers were read with decimal commas; FileFormat::decimal overrules that.");
    }
    // Without a cell such as 1,234.5 to prove it, 1,234 may be a slip for 1.234, and is refused where it stands.
    if ((decimal == ',' ? comma : point).grouped) {
        return decimal == ',' ? comma_marks : point_marks;
    }
    return {decimal};
}

}  // namespace foldspan::io
