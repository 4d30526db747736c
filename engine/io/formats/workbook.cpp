#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/layout.hpp"
#include "io/formats/names.hpp"
#include "io/formats/sheet.hpp"

#include <zip.h>

#include <array>
#include <map>

namespace foldspan::io {
namespace {

class Archive {
public:
    Archive(std::string_view bytes, std::string file) : stored_(bytes.size()), file_(std::move(file)) {
        zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
        zip_.reset(source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, nullptr));
        if (!zip_) {
            zip_source_free(source);
            fail();
        }
    }

    /// Empty if there is no such member.
    [[nodiscard]] std::string read(const std::string& member) const {
        zip_stat_t status{};
        if (zip_stat(zip_.get(), member.c_str(), ZIP_FL_NOCASE, &status) != 0) {
            return {};
        }
        check_expansion(status.size, stored_, file_);
        const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> stream(zip_fopen_index(zip_.get(), status.index, 0),
                                                                       zip_fclose);
        std::string content(status.size, '\0');
        char beyond = 0;
        // The checksum is tested on reading past the end.
        if (!stream || zip_fread(stream.get(), content.data(), content.size()) != std::ssize(content) ||
            zip_fread(stream.get(), &beyond, 1) != 0) {
            fail();
        }
        return content;
    }

    [[nodiscard]] pugi::xml_document xml(const std::string& member) const { return parse_xml(read(member), file_); }

private:
    [[noreturn]] void fail() const {
        throw_error("{} is a workbook or zip archive that is damaged or cut short. Copy it again.", file_);
    }

    std::size_t stored_;
    std::string file_;
    std::unique_ptr<zip_t, void (*)(zip_t*)> zip_{nullptr, zip_discard};
};

/// Whether a number format has a year, day, hour or second outside its literal text and brackets.
bool shows_date(std::string_view code) {
    for (std::size_t at = 0; at < code.size(); ++at) {
        if (code[at] == '"' || code[at] == '[') {
            at = std::min(code.find(code[at] == '"' ? '"' : ']', at + 1), code.size());
        } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
            ++at;
        } else if (std::string_view("ydhsYDHS").find(code[at]) != std::string_view::npos) {
            return true;
        }
    }
    return false;
}

/// Among the formats that a workbook need not spell out. The later ranges are those of East Asia and Thailand.
bool is_date_format(int id) {
    constexpr auto ranges = std::to_array<std::pair<int, int>>({{14, 22}, {27, 36}, {45, 47}, {50, 58}, {71, 81}});
    return std::ranges::any_of(ranges, [id](const auto& range) { return id >= range.first && id <= range.second; });
}

std::vector<bool> date_styles(const pugi::xml_node& styles) {
    std::map<int, bool> custom;
    for (const pugi::xml_node& format : styles.child("numFmts").children("numFmt")) {
        custom[format.attribute("numFmtId").as_int()] = shows_date(format.attribute("formatCode").value());
    }
    std::vector<bool> dates;
    for (const pugi::xml_node& style : styles.child("cellXfs").children("xf")) {
        const int id = style.attribute("numFmtId").as_int();
        dates.push_back(custom.contains(id) ? custom[id] : is_date_format(id));
    }
    return dates;
}

/// The members that one member refers to. Without a link of its type, a member has its usual name.
struct Links {
    std::map<std::string, std::string> by_id;
    std::map<std::string, std::string> by_type{
        {"officeDocument", "xl/workbook.xml"}, {"sharedStrings", "xl/sharedStrings.xml"}, {"styles", "xl/styles.xml"}};
};

/// With an empty name, those of the archive itself.
Links links_of(const Archive& archive, const std::filesystem::path& member) {
    const auto list = archive.xml(member.parent_path() / "_rels" / (member.filename().string() + ".rels"));
    Links links;
    for (const pugi::xml_node& link : list.document_element().children("Relationship")) {
        const std::filesystem::path written = member.parent_path() / link.attribute("Target").value();
        const std::string target = written.lexically_normal().relative_path().string();
        links.by_id[link.attribute("Id").value()] = target;
        links.by_type[std::filesystem::path(link.attribute("Type").value()).filename().string()] = target;
    }
    return links;
}

struct Sheet {
    std::string name{};
    std::string member{};
    bool hidden = false;
};

/// Also fills in the parts that the sheets share.
std::vector<Sheet> read_sheets(const Archive& archive, const std::string& file, WorkbookParts& parts) {
    const std::string main = links_of(archive, "").by_type.at("officeDocument");
    Links links = links_of(archive, main);
    const pugi::xml_document book = archive.xml(main);
    parts.counts_from_1904 = book.document_element().child("workbookPr").attribute("date1904").as_bool();
    std::vector<Sheet> sheets;
    for (const pugi::xml_node& sheet : book.document_element().child("sheets").children("sheet")) {
        for (const pugi::xml_attribute& attribute : sheet.attributes()) {
            if (std::string_view(attribute.name()).ends_with(":id")) {
                sheets.push_back({sheet.attribute("name").value(), links.by_id[attribute.value()],
                                  std::string_view(sheet.attribute("state").as_string("visible")) != "visible"});
            }
        }
    }
    refuse_if(sheets.empty(),
              "{} is a zip archive, but no .xlsx workbook. Unpack it, or save the table as .xlsx or CSV.", file);
    const pugi::xml_document strings = archive.xml(links.by_type.at("sharedStrings"));
    std::ranges::transform(strings.document_element().children("si"), std::back_inserter(parts.strings), rich_text);
    parts.date_styles = date_styles(archive.xml(links.by_type.at("styles")).document_element());
    return sheets;
}

/// By name, or by position from 1.
std::size_t find_sheet(const std::vector<std::string>& names, const std::string& wanted, const std::string& file) {
    for (const bool by_name : {true, false}) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            if (by_name ? name_key(names[i]) == name_key(wanted) : std::to_string(i + 1) == wanted) {
                return i;
            }
        }
    }
    throw_error("{} has no sheet {}.{} Its sheets are {}.", file, in_quotes(wanted), did_you_mean(wanted, names),
                listed(names));
}

/// Whether a row of several cells holds an expected name; a cover sheet may mention one in passing.
bool has_expected_name(const Grid& grid, const ExpectedNames& expected) {
    const Sample sample = take_sample(RecordScanner(grid.bytes.view(), '\t', grid.file), '\t');
    return std::ranges::any_of(sample, [&](const SampleRow& row) { return row.filled > 1 && expected.find_in(row); });
}

/// The sheet that is wanted, else the first visible one with an expected name, else the first that is not empty.
Grid choose_sheet(std::string_view bytes, const std::string& file, const FileFormat& format,
                  const ExpectedNames& expected) {
    const Archive archive(bytes, file);
    WorkbookParts parts{.stored_bytes = bytes.size(), .decimal = *format.decimal};
    const std::vector<Sheet> sheets = read_sheets(archive, file, parts);
    const std::vector<std::string> names = mapped(sheets, &Sheet::name);
    const auto grid_of = [&](const Sheet& sheet) {
        Grid grid{.file = file, .line_word = "row"};
        if (sheets.size() > 1) {
            grid.file += ", sheet " + in_quotes(sheet.name);
            grid.notices.push_back(fmt::format("Read the sheet {}, of {}; FileFormat::sheet chooses.",
                                               in_quotes(sheet.name), listed(names, 8)));
        }
        grid.bytes = Bytes(sheet_as_text(archive.read(sheet.member), parts, grid.file));
        return grid;
    };
    if (!format.sheet.empty()) {
        return grid_of(sheets[find_sheet(names, format.sheet, file)]);
    }
    constexpr std::size_t most_searched = 32;
    Grid first;
    for (const Sheet& sheet :
         sheets | std::views::filter(std::not_fn(&Sheet::hidden)) | std::views::take(most_searched)) {
        Grid grid = grid_of(sheet);
        if (!grid.bytes.view().empty() && (expected.empty() || has_expected_name(grid, expected))) {
            return grid;
        }
        if (first.bytes.view().empty()) {
            first = std::move(grid);
        }
    }
    refuse_if(first.bytes.view().empty(), "{} has no visible sheet with data. Choose one with FileFormat::sheet: {}.",
              file, listed(names));
    return first;
}

}  // namespace

Grid parse_workbook(const Bytes& bytes, const std::string& file, FileFormat format,
                    const std::vector<std::string>& expected) {
    format.delimiter = '\t';
    // The marks matter only for numbers that were typed as text; real ones are rewritten to agree with them.
    format.decimal = format.decimal.value_or(format.thousands == '.' ? ',' : '.');
    return parse_delimited(choose_sheet(bytes.view(), file, format, ExpectedNames(expected)), format, expected);
}

}  // namespace foldspan::io
