#include "io/formats/cell_syntax.hpp"

#include "base/lists.hpp"

#include <fast_float/fast_float.h>

#include <cmath>
#include <limits>

namespace foldspan::io {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr auto usual_gaps =
    std::to_array<std::string_view>({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan", "?", "#DIV/0!",
                                     "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#SPILL!", "#CALC!"});
constexpr std::string_view unicode_minus = "\u2212";

bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

std::optional<double> parse_plain(std::string_view text, char decimal) {
    double value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = fast_float::from_chars_advanced(
        text.data(), end, value, fast_float::parse_options(fast_float::chars_format::general, decimal));
    if (error == std::errc::invalid_argument || stop != end || std::isnan(value)) {
        return std::nullopt;
    }
    return value;
}

std::size_t group_mark_length(std::string_view text, char thousands) {
    for (const std::string_view mark : {" ", "'", "\u00a0", "\u202f", "\u2009", "\u2019"}) {
        if (text.starts_with(mark)) {
            return mark.size();
        }
    }
    return thousands != '\0' && text.starts_with(thousands) ? 1 : 0;
}

std::size_t leading_digits(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

std::optional<double> parse_grouped(std::string_view text, NumberMarks marks) {
    const std::size_t lead = leading_digits(text);
    if (lead == 0 || lead > 3 || text.front() == '0') {
        return std::nullopt;
    }
    std::string digits(text.substr(0, lead));
    text.remove_prefix(lead);
    while (const std::size_t mark = group_mark_length(text, marks.thousands)) {
        if (leading_digits(text.substr(mark)) != 3) {
            return std::nullopt;
        }
        digits += text.substr(mark, 3);
        text.remove_prefix(mark + 3);
    }
    return parse_plain(digits.append(text), marks.decimal);
}

bool is_odd_number(std::string_view text) {
    for (const std::string_view sign : {"%", "$", "\u20ac", "\u00a3", "\u00a5"}) {
        if (text.starts_with(sign)) {
            text = trimmed(text.substr(sign.size()));
        } else if (text.ends_with(sign)) {
            text = trimmed(text.substr(0, text.size() - sign.size()));
        }
    }
    // How accountants write negative numbers.
    if (text.size() > 1 && text.front() == '(' && text.back() == ')') {
        text = text.substr(1, text.size() - 2);
    } else if (text.ends_with('-') && text.find_first_of(".,") != std::string_view::npos) {
        text.remove_suffix(1);
    }
    return parse_number(text, {'.', ','}) || parse_number(text, {',', '.'});
}

bool needs_guard(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
    const bool formula = text.size() > 1 && std::string_view("=+-@\t\r").find(text.front()) != std::string_view::npos;
    return formula ? !parse_number(text, {}) : is_usual_gap(text);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, NumberMarks marks) {
    const bool negative = text.starts_with('-') || text.starts_with(unicode_minus);
    if (negative || text.starts_with('+')) {
        text.remove_prefix(text.starts_with(unicode_minus) ? unicode_minus.size() : 1);
    }
    if (text.empty() || text.front() == '-') {
        return std::nullopt;
    }
    auto value = parse_plain(text, marks.decimal);
    if (!value) {
        value = parse_grouped(text, marks);
    }
    return value && negative ? -*value : value;
}

std::string cell_text(Cell cell) {
    const std::string_view raw = trimmed(cell.raw);
    std::string text;
    for (std::size_t i = 0; i < raw.size(); ++i) {
        const bool is_pair = cell.quoted && raw[i] == (cell.escaped ? '\\' : '"') && raw.substr(i + 1).starts_with('"');
        i += is_pair ? 1U : 0U;
        text += raw[i];
    }
    if (!text.starts_with('\'') || !needs_guard(text)) {
        return text;
    }
    const std::size_t leading = text.find_first_not_of('\'');
    return text.substr(!text.ends_with('\'') || leading > 2 ? 1 : leading == 2 ? 2 : 0);
}

bool is_usual_gap(std::string_view text) { return contains(usual_gaps, text); }

std::string guarded(std::string_view text) {
    if (!needs_guard(text)) {
        return std::string(text);
    }
    // A label in quotes, such as '-1', stays as it is, so -1' takes two apostrophes.
    const std::size_t leading = text.find_first_not_of('\'');
    return std::string(!text.ends_with('\'') || leading > 1 ? 1 : leading == 0 ? 2 : 0, '\'').append(text);
}

CellSyntax::CellSyntax(NumberMarks marks, const FileFormat& format, bool has_usual_gaps)
    : marks_(marks), given_(format.missing) {
    for (const std::string_view mark : usual_gaps) {
        if (has_usual_gaps && !contains(format.not_missing, mark)) {
            gap_texts_.emplace_back(mark);
        }
    }
    for (const std::string& mark : format.missing) {
        const std::string_view text = trimmed(mark);
        const auto plain = parse_number(text, {});
        if (const auto number = plain ? plain : parse_number(text, marks)) {
            gap_numbers_.push_back(*number);
        } else {
            gap_texts_.emplace_back(text);
        }
    }
}

CellValue CellSyntax::value(Cell cell) const {
    const std::string_view text = trimmed(cell.raw);
    const auto number = parse_number(text, marks_);
    if (number ? marks_gap(*number) : text.empty() || marks_gap(text)) {
        return {CellKind::gap, not_a_number};
    }
    if (number) {
        return {std::isinf(*number) ? CellKind::infinity : CellKind::number, *number};
    }
    return {is_odd_number(text) ? CellKind::odd_number : CellKind::word, not_a_number};
}

std::string CellSyntax::text(Cell cell) const { return value(cell).kind == CellKind::gap ? "" : cell_text(cell); }

std::string CellSyntax::label(Cell cell) const {
    constexpr double exact_below = 1e15;
    const auto [kind, number] = value(cell);
    std::string text = kind == CellKind::gap ? "" : cell_text(cell);
    if (kind != CellKind::number) {
        return text;
    }
    const std::size_t decimal = text.find(marks_.decimal);
    const bool respelled = decimal != std::string::npos || text.starts_with('+') || text.starts_with(unicode_minus);
    if (respelled && number == std::floor(number) && std::abs(number) < exact_below) {
        return std::to_string(static_cast<long long>(number));
    }
    if (decimal != std::string::npos) {
        text[decimal] = '.';
    }
    return text;
}

}  // namespace foldspan::io
