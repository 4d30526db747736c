#include "io/formats/names.hpp"

#include "base/text.hpp"
#include "io/formats/cell_syntax.hpp"

#include <utf8proc.h>

#include <array>
#include <cstdlib>

namespace foldspan::io {
namespace {

/// Unicode's form for comparing text: no case, and one spelling for accents and full-width letters.
std::string folded(std::string_view text) {
    if (is_ascii(text)) {
        return lower_case(text);
    }
    const std::string terminated(text);
    const std::unique_ptr<void, void (*)(void*)> result(
        utf8proc_NFKC_Casefold(reinterpret_cast<const utf8proc_uint8_t*>(terminated.c_str())), std::free);
    return result ? static_cast<const char*>(result.get()) : terminated;
}

}  // namespace

std::string name_key(std::string_view name) {
    name = trimmed(name);
    for (const char decimal : {'.', ','}) {
        if (const auto number = parse_number(name, {decimal})) {
            return fmt::format("{}", *number);
        }
    }
    std::string key;
    for (; !name.empty(); name = trimmed(name.substr(1))) {
        key += name.front();
    }
    if (key.ends_with(':') || key.ends_with('.')) {
        key.pop_back();
    }
    return folded(key);
}

bool mentions(std::string_view name, std::initializer_list<std::string_view> words) {
    const std::string key = name_key(name);
    return std::ranges::any_of(words, [&](std::string_view word) { return key.find(word) != std::string::npos; });
}

bool is_summary_name(std::string_view name) {
    constexpr auto words = std::to_array<std::string_view>(
        {"total",    "totals",      "grandtotal", "sum",  "mean",   "average", "avg",
         "median",   "overall",     "sd",         "std",  "stdev",  "stddev",  "rank",
         "meanrank", "averagerank", "avgrank",    "wins", "gesamt", "summe",   "mittelwert"});
    std::string key = name_key(name);
    std::erase_if(key, [](char byte) { return byte == '.' || byte == '_' || byte == '*'; });
    return contains(words, key);
}

bool is_id_name(std::string_view name) {
    std::string key = name_key(name);
    std::erase_if(key, [](char byte) { return byte == '_' || byte == '-' || byte == '.' || byte == '#'; });
    constexpr auto things = std::to_array<std::string_view>(
        {"", "sample", "subject", "patient", "specimen", "participant", "animal", "record", "row", "file"});
    constexpr auto endings = std::to_array<std::string_view>({"id", "name", "number", "no", "nr", "code"});
    for (const std::string_view thing : things) {
        const std::string_view ending = std::string_view(key).substr(std::min(thing.size(), key.size()));
        const bool named =
            thing.empty() ? ending == "id" || ending == "name" : ending.empty() || contains(endings, ending);
        if (key.starts_with(thing) && named) {
            return true;
        }
    }
    const std::string lower = lower_case(name);
    return lower.ends_with("_id") || lower.ends_with(" id") || lower.ends_with(".id") || name.ends_with("Id");
}

std::vector<std::string> rejoined(const std::vector<std::string>& items, const std::vector<std::string>& names) {
    std::vector<std::string> whole = items;
    for (const std::string& name : names) {
        if (whole.size() < 2 || name.find(',') == std::string::npos) {
            continue;
        }
        const std::vector<std::string> parts = to_list(name);
        if (const auto run = std::ranges::search(whole, parts, {}, name_key, name_key); !run.empty()) {
            whole.insert(whole.erase(run.begin(), run.end()), name);
        }
    }
    return whole;
}

std::optional<std::size_t> find_name(const std::vector<std::string>& names, std::string_view name,
                                     const std::string& file) {
    const std::string key = name_key(name);
    for (const bool exact : {true, false}) {
        const auto found = indices_where<std::size_t>(names.size(), [&](std::size_t column) {
            return exact ? names[column] == name : name_key(names[column]) == key;
        });
        if (found.size() > 1) {
            throw_error("{}: columns {} and {} are both named {}. Rename one, or give its position.", file,
                        found[0] + 1, found[1] + 1, in_quotes(name));
        }
        if (!found.empty()) {
            return found.front();
        }
    }
    return std::nullopt;
}

std::string no_such_column(const std::vector<std::string>& names, std::string_view name, const std::string& file) {
    constexpr std::size_t shown = 12;
    const bool is_list = name.find(',') != std::string_view::npos && contains(names, to_list(name).front());
    return fmt::format("{} has no column {}.{} Its columns are {}.", file, in_quotes(name),
                       is_list ? " Give several as a list." : did_you_mean(name, names), listed(names, shown));
}

}  // namespace foldspan::io
