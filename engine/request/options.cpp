#include "request/options.hpp"

#include "base/text.hpp"
#include "run/adapt.hpp"

namespace foldspan::request {
namespace {

using Texts = std::vector<std::string>;

/// Reads one value into an option's field.
class Reader {
public:
    Reader(const Option& option, const Value& value) : option_(option), value_(value) {}

    void operator()(bool* field) const {
        refuse_if(!std::holds_alternative<bool>(value_), "{} is true or false, without quotes.", name());
        *field = std::get<bool>(value_);
    }
    void operator()(std::optional<bool>* field) const {
        if (!std::holds_alternative<bool>(value_) && text() != "yes" && text() != "no") {
            refuse("yes or no");
        }
        *field = std::holds_alternative<bool>(value_) ? std::get<bool>(value_) : text() == "yes";
    }
    void operator()(std::size_t* field) const {
        const bool takes_word = option_.is(takes_auto);
        *field = takes_word && text() == "auto"
                     ? automatic
                     : require(to_count(text()), takes_word ? "a whole number, such as 10, or auto"
                                                            : "a whole number from 0 to 2^64 - 1, such as 10");
    }
    void operator()(std::optional<std::size_t>* field) const { (*this)(&field->emplace()); }
    void operator()(double* field) const { *field = require(to_number(text()), "a number, such as 0.9"); }
    void operator()(ByteCount field) const {
        *field.value = require(parse_bytes(text()), "a size such as 500M or 16G");
    }
    void operator()(std::string* field) const { *field = text(); }
    void operator()(Request::Path* field) const { *field = text(); }
    void operator()(Texts* field) const { std::ranges::copy(items(), std::back_inserter(*field)); }
    void operator()(std::vector<Request::Path>* field) const { std::ranges::copy(items(), std::back_inserter(*field)); }
    void operator()(std::optional<Task>* field) const { *field = word<Task>({"classification", "regression"}); }
    void operator()(TuningRule* field) const { *field = word<TuningRule>({"best", "one-se"}); }
    void operator()(IntervalMethod* field) const { *field = interval_method(text()); }

    void operator()(TableFormat* field) const {
        *field = text() == "md"    ? TableFormat::markdown
                 : text() == "tex" ? TableFormat::latex
                                   : word<TableFormat>({"markdown", "latex", "csv"});
    }

    void operator()(CpuLevel* field) const {
        *field = word<CpuLevel>({"baseline", "avx2", "avx512"});
        placing_errors(name() + " " + text(), [&] { foldspan::run::check_computable(*field); });
    }

    /// Dates are read as seconds, so a unit turns into those.
    void operator()(TimeSpan field) const {
        constexpr std::string_view units = "smhdw";
        constexpr std::array seconds{1, 60, 3600, 86'400, 604'800};
        const std::string span = text();
        const std::size_t unit = span.empty() ? std::string_view::npos : units.find(span.back());
        const double number = to_number(unit < units.size() ? span.substr(0, span.size() - 1) : span).value_or(-1);
        if (number < 0) {
            refuse("a number in the units of ReadOptions::time or, for dates, one such as 30m, 12h, 7d or 2w");
        }
        *field.value = number * (unit < units.size() ? seconds.at(unit) : 1);
    }

    void operator()(std::optional<char>* field) const {
        const std::map<std::string, char> names{{"comma", ','}, {"semicolon", ';'}, {"tab", '\t'},  {"\\t", '\t'},
                                                {"blank", ' '}, {"space", ' '},     {"point", '.'}, {"pipe", '|'}};
        const auto named = names.find(lower_case(text()));
        if (named == names.end() && text().size() != 1) {
            refuse("one character, or comma, semicolon, tab, blank, point or pipe");
        }
        *field = named != names.end() ? named->second : text().front();
    }

    void operator()(Shard* field) const {
        const Texts parts = to_list(text().empty() ? "0/1" : text(), '/');
        *field = {to_count(parts.front()).value_or(SIZE_MAX),
                  parts.size() == 2 ? to_count(parts.back()).value_or(0) : 0};
        if (field->index >= field->count) {
            refuse("I/N with I from 0 to N - 1, such as 0/8 to 7/8");
        }
    }

    void operator()(std::vector<RowFilter>* field) const {
        // In the order of RowFilter::Relation.
        const Texts signs{"=", "!=", "<", "<=", ">", ">="};
        for (auto [key, values] : entries("a column and the values to keep, such as origin=Greece,Italy or age>=40")) {
            const std::size_t end = key.find_last_not_of("=!<> ") + 1;
            std::string sign = key.substr(end);
            std::erase(sign, ' ');
            const auto relation = std::ranges::find(signs, sign.empty() ? "=" : sign) - signs.begin();
            if (relation == std::ssize(signs)) {
                throw_unknown("comparison", sign, signs);
            }
            field->push_back({key.substr(0, end), std::move(values), static_cast<RowFilter::Relation>(relation)});
        }
    }

    void operator()(std::map<std::string, std::string>* field) const {
        for (const Entry& entry : entries("a usual name and your column, as in prob_good=p1")) {
            (*field)[entry.key] = joined(entry.items, ",");
        }
    }

private:
    [[nodiscard]] std::string name() const { return mention(option_.name); }

    [[noreturn]] void refuse(std::string_view wanted) const {
        throw_error("{} takes {}, not {}.", name(), wanted, in_quotes(joined(items(), ",")));
    }

    template <class Number>
    [[nodiscard]] Number require(std::optional<Number> number, std::string_view wanted) const {
        if (!number) {
            refuse(wanted);
        }
        return *number;
    }

    [[nodiscard]] Texts items() const {
        if (const auto* typed = std::get_if<std::string>(&value_)) {
            return option_.value.ends_with(",...") ? to_list(*typed) : Texts{*typed};
        }
        if (!std::holds_alternative<Texts>(value_)) {
            throw Error(name() + (std::holds_alternative<bool>(value_)
                                      ? R"( takes a value, not true or false. For no column, write "".)"
                                      : " takes no pairs of names and values."));
        }
        return std::get<Texts>(value_);
    }

    [[nodiscard]] std::string text() const {
        const Texts texts = items();
        refuse_if(texts.size() != 1, "{} takes one value, not a list.", name());
        return texts.front();
    }

    /// `words` are in the order of the enumeration.
    template <class Enum>
    [[nodiscard]] Enum word(const Texts& words) const {
        const auto found = std::ranges::find(words, text());
        if (found == words.end()) {
            throw_unknown(name(), text(), words);
        }
        return static_cast<Enum>(found - words.begin());
    }

    [[nodiscard]] std::vector<Entry> entries(std::string_view wanted) const {
        if (const auto* entry = std::get_if<Entry>(&value_)) {
            return {*entry};
        }
        std::vector<Entry> found;
        for (const std::string& item : items()) {
            // The key keeps any sign but a lone "=".
            const std::size_t sign = item.find('=') != std::string::npos ? item.find('=') : item.find_first_of("<>");
            if (sign == 0 || sign == std::string::npos || sign + 1 == item.size()) {
                refuse(wanted);
            }
            const bool is_lone =
                item[sign] == '=' && std::string_view("!<>").find(item[sign - 1]) == std::string_view::npos;
            found.push_back({item.substr(0, is_lone ? sign : sign + 1), to_list(item.substr(sign + 1))});
        }
        return found;
    }

    const Option& option_;
    const Value& value_;
};

std::string last_word(std::string_view name) { return std::string(name.substr(name.rfind(':') + 1)); }

std::string with_marks(std::string name, char from, char to) {
    std::ranges::replace(name, from, to);
    return name;
}

/// The option that a message means by the library's name.
std::string option_named(std::string_view in_library) {
    Request unused(run);
    const std::vector<Option> options = all_options(unused);
    const auto found = std::ranges::find(options, in_library, &Option::in_messages);
    return found != options.end() ? found->name : with_marks(last_word(in_library), '_', '-');
}

}  // namespace

void Request::set(std::string_view option, const Value& value) {
    const std::vector<Option> known = options_of(*this);
    const auto found = std::ranges::find(known, option, &Option::name);
    if (found == known.end()) {
        throw_unknown("option", option, mapped(known, &Option::name));
    }
    std::visit(Reader(*found, value), found->field);
    const auto* text = std::get_if<std::string>(&value);
    const auto* items = std::get_if<Texts>(&value);
    const bool is_empty = (text != nullptr && text->empty()) || (items != nullptr && joined(*items, "").empty());
    refuse_if(is_empty && option == "checkpoint",
              "Options::checkpoint needs the name of a folder, and was given an empty one.");
    given.erase(found->name);
    if (!is_empty && (!found->value.empty() || std::get<bool>(value))) {
        given.emplace(found->name, value);
    }
}

bool Option::repeats() const {
    return std::holds_alternative<Texts*>(field) || std::holds_alternative<std::vector<Request::Path>*>(field) ||
           std::holds_alternative<std::vector<RowFilter>*>(field) ||
           std::holds_alternative<std::map<std::string, std::string>*>(field);
}

bool Option::is_path() const {
    return std::holds_alternative<Request::Path*>(field) || std::holds_alternative<std::vector<Request::Path>*>(field);
}

std::vector<Option> options_of(Request& request) {
    std::vector<Option> options = all_options(request);
    std::erase_if(options, [&](const Option& option) { return (option.commands & request.command) == 0; });
    return options;
}

std::string help_of(const Option& option) {
    const auto* count = std::get_if<std::size_t*>(&option.field);
    const auto* number = std::get_if<double*>(&option.field);
    const double usual = count != nullptr ? static_cast<double>(**count) : number != nullptr ? **number : 0;
    // An option that names a plan is off until it is given, but for the default plan's.
    const bool is_off = option.is(names_plan) && option.name != "folds";
    return usual > 0 && !is_off ? fmt::format("{} ({})", option.help, usual) : option.help;
}

std::vector<std::pair<std::string, std::string>> paths_of(Request request, Trait trait) {
    std::vector<std::pair<std::string, std::string>> paths;
    for (const Option& option : options_of(request)) {
        if (!option.is(trait) || !request.has(option.name)) {
            continue;
        }
        const auto* one = std::get_if<Request::Path*>(&option.field);
        for (const Request::Path& path :
             one != nullptr ? std::vector{**one} : *std::get<std::vector<Request::Path>*>(option.field)) {
            paths.emplace_back(option.name, path);
        }
    }
    return paths;
}

std::string mention(std::string_view option) { return "Request::" + with_marks(std::string(option), '-', '_'); }

std::string with_flags(std::string_view message) {
    return spell_options(message, [](std::string_view option, std::optional<std::string_view> value) {
        const std::string word = value == "true" ? "yes" : value == "false" ? "no" : last_word(value.value_or(""));
        return "--" + option_named(option) + (value ? " " + word : "");
    });
}

std::string with_keywords(std::string_view message) {
    return spell_options(message, [](std::string_view option, std::optional<std::string_view> value) {
        // Beside arrays, scikit-learn's name for it is the usual one.
        const std::string name = option_named(option);
        const std::string keyword = name == "group" ? "groups" : with_marks(name, '-', '_');
        if (!value || value->empty()) {
            return keyword + (value ? "=" : "");
        }
        return keyword + "=" + (value == "true" ? "True" : value == "false" ? "False" : "'" + last_word(*value) + "'");
    });
}

}  // namespace foldspan::request
