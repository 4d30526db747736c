#pragma once

#include <pugixml.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace foldspan::io {

/// What the sheets of a workbook share.
struct WorkbookParts {
    std::vector<std::string> strings{};
    std::vector<bool> date_styles{};  ///< For each cell style, whether it shows a date or a time.
    bool counts_from_1904 = false;
    std::size_t stored_bytes = 0;
    char decimal = '.';  ///< The mark that numbers are rewritten with.
};

/// Parses XML, and drops the namespace prefixes of its elements. Throws Error if it is damaged.
pugi::xml_document parse_xml(std::string_view text, const std::string& file);

/// The text of a shared or inline string, whose parts may have different fonts.
std::string rich_text(const pugi::xml_node& string);

/// A worksheet as tab-separated text with a line for each row. Dates become ISO 8601.
std::string sheet_as_text(std::string_view xml, const WorkbookParts& parts, const std::string& file);

}  // namespace foldspan::io
