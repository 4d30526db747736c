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

struct Sheet {
    std::string name{};
    std::string member{};
    bool hidden = false;
};

class Workbook {
public:
    Workbook(std::string_view bytes, const std::string& file) : archive_(bytes, file), file_(file) {
        parts_.stored_bytes = bytes.size();
        pugi::xml_document document;
        const std::string main = Links(*this, "").of_type("officeDocument", "xl/workbook.xml");
        Links links(*this, main);
        const pugi::xml_node book = load(main, document);
        parts_.counts_from_1904 = book.child("workbookPr").attribute("date1904").as_bool();
        for (const pugi::xml_node& sheet : book.child("sheets").children("sheet")) {
            for (const pugi::xml_attribute& attribute : sheet.attributes()) {
                if (std::string_view(attribute.name()).ends_with(":id")) {
                    sheets_.push_back({sheet.attribute("name").value(), links.by_id[attribute.value()],
                                       std::string_view(sheet.attribute("state").as_string("visible")) != "visible"});
                }
            }
        }
        if (sheets_.empty()) {
            throw Error(file +
                        " is a zip archive, but no .xlsx workbook. Unpack it, or save the table as .xlsx or CSV.");
        }
        for (const pugi::xml_node& string :
             load(links.of_type("sharedStrings", "xl/sharedStrings.xml"), document).children("si")) {
            parts_.strings.push_back(rich_text(string));
        }
        parts_.date_styles = date_styles(load(links.of_type("styles", "xl/styles.xml"), document));
    }

    [[nodiscard]] const std::vector<Sheet>& sheets() const { return sheets_; }

    [[nodiscard]] std::vector<std::string> names() const { return mapped(sheets_, &Sheet::name); }

    /// By name, or by position from 1.
    [[nodiscard]] const Sheet& find(const std::string& wanted) const {
        for (const bool by_name : {true, false}) {
            for (std::size_t i = 0; i < sheets_.size(); ++i) {
                if (by_name ? name_key(sheets_[i].name) == name_key(wanted) : std::to_string(i + 1) == wanted) {
                    return sheets_[i];
                }
            }
        }
        throw_error("{} has no sheet {}.{} Its sheets are {}.", file_, in_quotes(wanted), did_you_mean(wanted, names()),
                    listed(names()));
    }

    [[nodiscard]] Grid unparsed_grid(const Sheet& sheet, char decimal) const {
        const std::string file = sheets_.size() > 1 ? fmt::format("{}, sheet {}", file_, in_quotes(sheet.name)) : file_;
        Grid grid{.bytes = Bytes(sheet_as_text(archive_.read(sheet.member), parts_, decimal, file)),
                  .file = file,
                  .line_word = "row"};
        if (sheets_.size() > 1) {
            grid.notices.push_back(fmt::format("Read the sheet {}, of {}; FileFormat::sheet chooses.",
                                               in_quotes(sheet.name), listed(names(), 8)));
        }
        return grid;
    }

private:
    /// The members that one member refers to; with an empty name, those of the archive itself.
    struct Links {
        std::map<std::string, std::string> by_id;
        std::map<std::string, std::string> by_type;

        Links(const Workbook& workbook, const std::filesystem::path& member) {
            const std::filesystem::path list = member.parent_path() / "_rels" / (member.filename().string() + ".rels");
            pugi::xml_document document;
            for (const pugi::xml_node& link : workbook.load(list.string(), document).children("Relationship")) {
                const std::filesystem::path written = member.parent_path() / link.attribute("Target").value();
                const std::string target = written.lexically_normal().relative_path().string();
                by_id[link.attribute("Id").value()] = target;
                by_type[std::filesystem::path(link.attribute("Type").value()).filename().string()] = target;
            }
        }

        [[nodiscard]] std::string of_type(const std::string& type, const std::string& usual) const {
            return by_type.contains(type) ? by_type.at(type) : usual;
        }
    };

    pugi::xml_node load(const std::string& member, pugi::xml_document& document) const {
        parse_xml(archive_.read(member), document, file_);
        return document.document_element();
    }

    Archive archive_;
    std::string file_;
    std::vector<Sheet> sheets_;
    WorkbookParts parts_;
};

/// Whether a row of several cells holds an expected name; a cover sheet may mention one in passing.
bool has_expected_name(const Grid& grid, const ExpectedNames& expected) {
    const Sample sample = take_sample(RecordScanner(grid.bytes.view(), '\t', grid.file), '\t');
    return std::ranges::any_of(sample, [&](const SampleRow& row) { return row.filled > 1 && expected.find_in(row); });
}

/// The first visible sheet with an expected name, else the first that is not empty.
Grid choose_sheet(const Workbook& workbook, const ExpectedNames& expected, char decimal, const std::string& file) {
    constexpr std::size_t most_searched = 32;
    std::optional<Grid> first;
    std::size_t searched = 0;
    for (const Sheet& sheet : workbook.sheets()) {
        if (sheet.hidden || ++searched > most_searched) {
            continue;
        }
        Grid grid = workbook.unparsed_grid(sheet, decimal);
        if (grid.bytes.view().empty()) {
            continue;
        }
        if (expected.empty() || has_expected_name(grid, expected)) {
            return grid;
        }
        if (!first) {
            first = std::move(grid);
        }
    }
    if (!first) {
        throw_error("{} has no visible sheet with data. Choose one with FileFormat::sheet: {}.", file,
                    listed(workbook.names()));
    }
    return *first;
}

}  // namespace

Grid parse_workbook(const Bytes& bytes, const std::string& file, const FileFormat& format,
                    const std::vector<std::string>& expected) {
    const Workbook workbook(bytes.view(), file);
    // The marks matter only for numbers that were typed as text; real ones are rewritten to agree with them.
    FileFormat plain = format;
    plain.delimiter = '\t';
    plain.decimal = format.decimal.value_or(format.thousands == '.' ? ',' : '.');
    return parse_delimited(format.sheet.empty() ? choose_sheet(workbook, ExpectedNames(expected), *plain.decimal, file)
                                                : workbook.unparsed_grid(workbook.find(format.sheet), *plain.decimal),
                           plain, expected);
}

}  // namespace foldspan::io
