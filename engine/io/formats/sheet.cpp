#include "io/formats/sheet.hpp"

#include "base/text.hpp"
#include "io/formats/bytes.hpp"
#include "io/formats/delimited.hpp"
#include "io/formats/limits.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstring>

namespace foldspan::io {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t sheet_rows = 1'048'576;
constexpr std::size_t sheet_columns = 16'384;

[[noreturn]] void damaged(const std::string& file, std::string_view cause) {
    throw_error("{} is damaged: {}. Open it in a spreadsheet and save it again.", file, cause);
}

/// "AB12" is in column 28.
std::size_t column_number(std::string_view reference) {
    std::size_t number = 0;
    for (const char letter : reference.substr(0, std::min<std::size_t>(reference.find_first_of("0123456789"), 4))) {
        number = 26 * number + (static_cast<unsigned char>(letter) & 31U);
    }
    return number;
}

std::string iso_date(double serial, bool counts_from_1904) {
    using namespace std::chrono;
    const seconds elapsed(std::llround(serial * 86400));
    const hh_mm_ss time(elapsed % days(1));
    std::string clock =
        fmt::format("{:02}:{:02}:{:02}", time.hours().count(), time.minutes().count(), time.seconds().count());
    if (serial < 1) {
        return clock;
    }
    const year_month_day date(sys_days(counts_from_1904 ? 1904y / 1 / 1 : 1899y / 12 / 30) + floor<days>(elapsed));
    return fmt::format("{}-{:02}-{:02}{}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                       static_cast<unsigned>(date.day()), elapsed % days(1) == 0s ? "" : " " + clock);
}

/// Excel spells a character that XML cannot hold as _x000D_, by its UTF-16 code.
std::string unescaped(std::string_view text) {
    constexpr std::size_t escape_size = 7;
    const auto code_at = [](std::string_view rest) -> std::optional<int> {
        std::uint16_t code = 0;
        const bool fits = rest.size() >= escape_size && rest.starts_with("_x") && rest[escape_size - 1] == '_' &&
                          std::from_chars(&rest[2], &rest[escape_size - 1], code, 16).ptr == &rest[escape_size - 1];
        return fits ? std::optional<int>(code) : std::nullopt;
    };
    std::string plain;
    while (!text.empty()) {
        auto code = code_at(text);
        if (!code) {
            plain += text.front();
            text.remove_prefix(1);
            continue;
        }
        text.remove_prefix(escape_size);
        if (const int low = code_at(text).value_or(0); *code >> 10 == 0x36 && low >> 10 == 0x37) {
            code = 0x10000 + ((*code & 0x3ff) << 10) + (low & 0x3ff);
            text.remove_prefix(escape_size);
        }
        // A line break is a carriage return and a line feed, and the latter stands for both.
        if (*code != '\r' && *code != 0 && utf8proc_codepoint_valid(*code)) {
            std::array<utf8proc_uint8_t, 4> bytes{};
            plain.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(*code, bytes.data()));
        }
    }
    return plain;
}

/// Where the name of the element sheetData starts. The word may also stand in an attribute, as a sheet's code name.
std::size_t find_sheet_data(std::string_view xml) {
    constexpr std::string_view name = "sheetData";
    for (std::size_t at = xml.find(name); at != npos; at = xml.find(name, at + 1)) {
        // A prefix is short, and looking no further keeps the search linear.
        const std::string_view before = xml.substr(at - std::min<std::size_t>(at, 64), std::min<std::size_t>(at, 64));
        const std::size_t edge = before.find_last_of("< \"'>");
        if (edge != npos && before[edge] == '<' && (before.back() == '<' || before.back() == ':')) {
            return at;
        }
    }
    return npos;
}

std::string number_text(std::string digits, std::size_t style, const WorkbookParts& parts) {
    constexpr double last_date = 2'958'466;  // The year 9999.
    const auto number = to_number(digits);
    if (number && style < parts.date_styles.size() && parts.date_styles[style] && *number >= 0 && *number < last_date) {
        return iso_date(*number, parts.counts_from_1904);
    }
    // Excel saves 1.1 as 1.1000000000000001, which as a label or a name would be another.
    if (number && digits.find('.') != npos) {
        digits = fmt::format("{}", *number);
        std::ranges::replace(digits, '.', parts.decimal);
    }
    return digits;
}

std::string cell_value(const pugi::xml_node& cell, std::size_t row, std::size_t column, const WorkbookParts& parts,
                       const std::string& file) {
    const std::string_view type = cell.attribute("t").as_string("n");
    std::string value = type == "inlineStr" ? rich_text(cell.child("is")) : cell.child_value("v");
    refuse_if(value.empty() && cell.child("f") && type != "str",
              "{}, row {}, column {}: the formula has no saved value. Open the workbook in a spreadsheet and save it.",
              file, row, column);
    if (value.empty() || type == "str") {
        return unescaped(value);
    }
    if (type == "s") {
        const std::size_t index = cell.child("v").text().as_ullong();
        if (index >= parts.strings.size()) {
            damaged(file, fmt::format("row {} refers to a text that it lacks", row));
        }
        return parts.strings[index];
    }
    if (type == "b") {
        return value == "0" || value == "false" ? "FALSE" : "TRUE";
    }
    return type == "n" ? number_text(std::move(value), cell.attribute("s").as_ullong(), parts) : value;
}

/// A row as text, up to its last filled cell.
struct Line {
    std::string text;
    std::size_t cells = 0;
};

/// `bytes` counts the text of all the lines.
void add_row(const pugi::xml_node& row, const WorkbookParts& parts, const std::string& file, std::vector<Line>& lines,
             std::size_t& bytes) {
    const std::size_t number = row.attribute("r").as_ullong(lines.size() + 1);
    if (number <= lines.size() || number > sheet_rows) {
        damaged(file, "its rows are out of order");
    }
    lines.resize(number);
    Line& line = lines.back();
    std::size_t column = 0;
    for (const pugi::xml_node& cell : row.children("c")) {
        const std::size_t next = cell.attribute("r") ? column_number(cell.attribute("r").value()) : column + 1;
        if (next <= column || next > sheet_columns) {
            damaged(file, fmt::format("the cells of row {} are out of order", number));
        }
        column = next;
        std::string text = cell_value(cell, number, column, parts, file);
        if (!trimmed(text).empty()) {
            std::ranges::replace_if(text, [](char byte) { return byte == '\n' || byte == '\r'; }, ' ');
            bytes += text.size() + column - line.cells;
            check_expansion(bytes, parts.stored_bytes, file);
            line.text.append(column - std::max<std::size_t>(line.cells, 1), '\t');
            append_cell(line.text, text, '\t');
            line.cells = column;
        }
    }
}

/// A sheet leaves out the empty cells at the end of a row.
std::string padded_text(const std::vector<Line>& lines, std::size_t stored_bytes, const std::string& file) {
    const std::size_t width = most_of(lines, &Line::cells);
    const auto padding = [&](const Line& line) { return line.cells > 0 ? width - line.cells : 0; };
    const std::size_t size = sum_over(lines, [&](const Line& line) { return line.text.size() + padding(line) + 1; });
    check_expansion(size, stored_bytes, file);
    std::string text;
    text.reserve(size);
    for (const Line& line : lines) {
        text.append(line.text).append(padding(line), '\t') += '\n';
    }
    return width > 0 ? text : std::string();
}

}  // namespace

pugi::xml_document parse_xml(std::string_view text, const std::string& file) {
    pugi::xml_document document;
    const pugi::xml_parse_result result = document.load_buffer(
        text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single | pugi::parse_fragment);
    if (result.status == pugi::status_out_of_memory) {
        throw std::bad_alloc();
    }
    if (!result) {
        damaged(file, "its XML cannot be read");
    }
    // A search that finds nothing visits every node.
    document.find_node([](pugi::xml_node node) {
        if (const char* colon = std::strchr(node.name(), ':')) {
            node.set_name(std::string(colon + 1).c_str());
        }
        return false;
    });
    return document;
}

std::string rich_text(const pugi::xml_node& string) {
    std::string text = string.child_value("t");
    for (const pugi::xml_node& run : string.children("r")) {
        text += run.child_value("t");
    }
    return unescaped(text);
}

std::string sheet_as_text(std::string_view xml, const WorkbookParts& parts, const std::string& file) {
    const std::size_t name_at = find_sheet_data(xml);
    const std::size_t tag_at = xml.rfind('<', name_at);
    const std::size_t tag_end = xml.find('>', name_at);
    if (tag_end == npos || tag_at == npos || xml[tag_end - 1] == '/') {
        return {};
    }
    const std::string_view prefix = xml.substr(tag_at + 1, name_at - tag_at - 1);
    const std::size_t end = xml.find(fmt::format("</{}sheetData", prefix), tag_end);
    if (end == npos) {
        damaged(file, "it is cut short");
    }
    // A tree of the whole sheet would take many times its size, so parse a stretch of rows at a time.
    const std::string row_end = fmt::format("</{}row>", prefix);
    std::vector<Line> lines;
    std::size_t bytes = 0;
    for (std::string_view rest = xml.substr(tag_end + 1, end - tag_end - 1); !rest.empty();) {
        const std::size_t cut = rest.find(row_end, read_limits::mebibyte);
        const std::string_view stretch = cut == npos ? rest : rest.substr(0, cut + row_end.size());
        const pugi::xml_document rows = parse_xml(stretch, file);
        for (const pugi::xml_node& row : rows.children("row")) {
            add_row(row, parts, file, lines, bytes);
        }
        rest.remove_prefix(stretch.size());
    }
    return padded_text(lines, parts.stored_bytes, file);
}

}  // namespace foldspan::io
