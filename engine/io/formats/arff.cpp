#include "base/text.hpp"
#include "io/formats/formats.hpp"
#include "io/formats/limits.hpp"

#include <cctype>
#include <ctime>
#include <map>
#include <set>

namespace foldspan::io {
namespace {

struct Attribute {
    std::string name{};
    bool numeric = false;
    bool nominal = false;
    std::set<std::string> values{};
    std::string omitted = "0";  ///< What a sparse row means by leaving it out.
    std::string date_format{};  ///< For strptime(); empty where dates are left as they are.
};

/// Translates a pattern of Java's SimpleDateFormat. Empty if it has fractions of seconds, zones or the like.
std::string strptime_format(std::string_view pattern) {
    static const std::map<std::string_view, std::string_view> fields{
        {"yyyy", "%Y"}, {"yy", "%y"}, {"M", "%m"},  {"MM", "%m"}, {"MMM", "%b"}, {"MMMM", "%B"},
        {"d", "%d"},    {"dd", "%d"}, {"H", "%H"},  {"HH", "%H"}, {"h", "%I"},   {"hh", "%I"},
        {"a", "%p"},    {"m", "%M"},  {"mm", "%M"}, {"s", "%S"},  {"ss", "%S"}};
    std::string format;
    bool is_literal = false;
    while (!pattern.empty()) {
        const char first = pattern.front();
        const bool is_field = !is_literal && std::isalpha(static_cast<unsigned char>(first)) != 0;
        const std::string_view run = pattern.substr(0, is_field ? pattern.find_first_not_of(first) : 1);
        if (is_field && !fields.contains(run)) {
            return {};
        }
        is_literal = is_literal != (first == '\'');
        format += is_field ? fields.at(run) : first == '%' ? "%%" : first == '\'' ? "" : run;
        pattern.remove_prefix(run.size());
    }
    return format.find("%d") != std::string::npos ? format : "";
}

/// Rewrites ARFF as tab-separated text with the same line numbers; the header takes the place of @data.
class ArffRewriter {
public:
    explicit ArffRewriter(Grid& grid) : grid_(grid) {}

    /// Replaces the grid's bytes, and notes its nominal and textual columns.
    void rewrite() && {
        for (std::string_view text = grid_.bytes.view(); !text.empty();) {
            rest_ = take_line(text);
            ++line_;
            if (!at_end()) {
                in_data_ ? read_row() : read_declaration();
            }
            table_ += '\n';
            check_expansion(table_.size(), grid_.bytes.view().size(), grid_.file);
        }
        if (!in_data_) {
            fail("the file ends before its @data line. Copy it again.");
        }
        grid_.bytes = Bytes(std::move(table_));
    }

private:
    [[noreturn]] void fail(const std::string& cause) const { throw_error("{}, line {}: {}", grid_.file, line_, cause); }

    bool at_end() {
        rest_ = trimmed(rest_);
        return rest_.empty() || rest_.front() == '%';
    }

    bool accept(char mark) {
        const bool found = !at_end() && rest_.front() == mark;
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    std::string quoted_token() {
        const char quote = rest_.front();
        std::string token;
        for (std::size_t i = 1; i < rest_.size(); ++i) {
            if (rest_[i] == quote) {
                rest_.remove_prefix(i + 1);
                return token;
            }
            const bool escaped = rest_[i] == '\\' && i + 1 < rest_.size();
            i += escaped ? 1U : 0U;
            const bool is_blank = escaped && (rest_[i] == 'n' || rest_[i] == 'r' || rest_[i] == 't');
            token += is_blank ? ' ' : rest_[i];
        }
        fail("a quote is not closed. Close or remove it.");
    }

    std::string token() {
        if (!at_end() && (rest_.front() == '\'' || rest_.front() == '"')) {
            return quoted_token();
        }
        const std::string_view word = rest_.substr(0, rest_.find_first_of(" \t,{}%"));
        if (word.empty()) {
            fail(fmt::format("a name or value is missing before {}. Write ? for a missing value.",
                             rest_.empty() ? "the end of the line" : in_quotes(rest_)));
        }
        rest_.remove_prefix(word.size());
        return std::string(word);
    }

    void read_declaration() {
        const std::string keyword = lower_case(token());
        if (keyword == "@attribute") {
            read_attribute();
        } else if (keyword == "@data") {
            if (attributes_.empty() || !at_end()) {
                fail("@data needs a line of its own, below the @attribute lines.");
            }
            in_data_ = true;
            write(mapped(attributes_, [](const Attribute& one) { return guarded(one.name); }));
        } else if (keyword != "@relation") {
            fail(fmt::format("expected @attribute or @data, not {}.", in_quotes(keyword)));
        }
    }

    void read_attribute() {
        if (attributes_.size() == read_limits::columns) {
            fail(fmt::format("there are more attributes than the limit of {}.", read_limits::columns));
        }
        Attribute& attribute = attributes_.emplace_back(Attribute{token()});
        attribute.nominal = accept('{');
        if (attribute.nominal) {
            grid_.nominal.push_back(attributes_.size() - 1);
            while (!accept('}')) {
                const std::string value = token();
                if (attribute.values.empty()) {
                    attribute.omitted = guarded(value);
                }
                attribute.values.insert(value);
                accept(',');
            }
            return;
        }
        const std::string type = lower_case(token());
        attribute.numeric = type == "numeric" || type == "real" || type == "integer";
        if (type == "date" && !at_end()) {
            attribute.date_format = strptime_format(token());
        }
        if (type == "string" || type == "date") {
            grid_.textual.push_back(attributes_.size() - 1);
        } else if (!attribute.numeric) {
            fail(fmt::format("the type {} is not one of numeric, string, date and {{a,b}}. Remove that attribute.",
                             in_quotes(type)));
        }
    }

    std::string read_value(const Attribute& attribute) {
        const bool may_be_gap = !at_end() && rest_.front() == '?';  // In quotes, it is a value.
        const std::string value = token();
        accept(',');
        if ((may_be_gap && value == "?") || trimmed(value).empty()) {
            return "?";
        }
        if (attribute.nominal && !attribute.values.contains(value)) {
            fail(fmt::format("{} is not a declared value of {}. Correct it, or add it to the @attribute line.",
                             in_quotes(value), in_quotes(attribute.name)));
        }
        if (!attribute.date_format.empty()) {
            return iso_date(value, attribute);
        }
        return attribute.numeric ? value : guarded(value);
    }

    [[nodiscard]] std::string iso_date(const std::string& text, const Attribute& attribute) const {
        std::tm time{};
        const char* end = strptime(text.c_str(), attribute.date_format.c_str(), &time);
        if (end == nullptr || *end != '\0') {
            fail(fmt::format("{} is no date in the format of {}. Correct it, or the @attribute line.", in_quotes(text),
                             in_quotes(attribute.name)));
        }
        const bool has_time = time.tm_hour + time.tm_min + time.tm_sec > 0;
        return fmt::format("{:04}-{:02}-{:02}{}", time.tm_year + 1900, time.tm_mon + 1, time.tm_mday,
                           has_time ? fmt::format(" {:02}:{:02}:{:02}", time.tm_hour, time.tm_min, time.tm_sec) : "");
    }

    std::vector<std::string> read_sparse_cells() {
        std::vector<std::string> cells = mapped(attributes_, &Attribute::omitted);
        while (!accept('}')) {
            const std::string digits = token();
            const std::size_t index = to_count(digits).value_or(cells.size());
            if (index >= cells.size()) {
                fail(fmt::format("{} is not an attribute's index, from 0 to {}.", in_quotes(digits), cells.size() - 1));
            }
            cells[index] = read_value(attributes_[index]);
        }
        accept(',');
        return cells;
    }

    void read_row() {
        std::vector<std::string> cells = accept('{') ? read_sparse_cells() : std::vector<std::string>();
        while (cells.size() < attributes_.size() && !at_end()) {
            cells.push_back(read_value(attributes_[cells.size()]));
        }
        if (accept('{')) {
            fail("rows cannot have weights. Remove the {weight}.");
        }
        if (cells.size() < attributes_.size() || !at_end()) {
            fail(fmt::format("the row has {} values than the {} declared. Quote values that hold spaces or commas.",
                             at_end() ? "fewer" : "more", counted(attributes_.size(), "attribute")));
        }
        write(cells);
    }

    void write(const std::vector<std::string>& cells) {
        for (const std::string& cell : cells) {
            append_cell(table_, cell, '\t');
            table_ += '\t';
        }
        table_.pop_back();
    }

    Grid& grid_;
    std::string_view rest_;  ///< Of the current line.
    std::size_t line_ = 0;
    bool in_data_ = false;
    std::vector<Attribute> attributes_;
    std::string table_;
};

}  // namespace

bool is_arff(std::string_view text) {
    constexpr std::string_view keyword = "@relation";
    while (!text.empty()) {
        const std::string_view line = trimmed(take_line(text));
        if (!line.empty() && line.front() != '%') {
            return lower_case(line.substr(0, keyword.size())) == keyword;
        }
    }
    return false;
}

Grid parse_arff(Grid grid, const FileFormat& format) {
    refuse_if(format.transpose, "{} is ARFF, whose rows are always samples. Leave out FileFormat::transpose.",
              grid.file);
    ArffRewriter(grid).rewrite();
    return parse_rewritten(std::move(grid), format, true);
}

}  // namespace foldspan::io
