#include "report/content/digits.hpp"

#include <utf8proc.h>

namespace foldspan::report {
namespace {

struct Prefix {
    std::size_t bytes = 0;
    std::size_t columns = 0;
};

/// The longest start of `text` that fits.
Prefix prefix_within(std::string_view text, std::size_t columns) {
    Prefix prefix;
    while (prefix.bytes < text.size()) {
        const Character next = first_character(text.substr(prefix.bytes));
        if (prefix.columns + columns_of(next.code) > columns) {
            break;
        }
        prefix.columns += columns_of(next.code);
        prefix.bytes += std::max<std::size_t>(next.bytes, 1);
    }
    return prefix;
}

}  // namespace

std::size_t columns_of(char32_t code) {
    return static_cast<std::size_t>(utf8proc_charwidth(static_cast<utf8proc_int32_t>(code)));
}

std::size_t columns_of(std::string_view text) { return prefix_within(text, std::string_view::npos).columns; }

std::string shortened(std::string_view text, std::size_t columns) {
    std::string shown = printable(text);
    if (columns_of(shown) > columns) {
        shown.resize(prefix_within(shown, std::max<std::size_t>(columns, 4) - 3).bytes);
        shown += "...";
    }
    return shown;
}

std::map<std::string, std::string> cut_apart(const std::vector<std::string>& names,
                                             const std::function<std::string(const std::string&)>& cut) {
    std::map<std::string, std::string> shown;
    std::ranges::for_each(names, [&](const std::string& name) { shown[name] = cut(name); });
    std::size_t count = 0;
    for (const bool by_number : {false, true}) {
        std::map<std::string, std::vector<std::string>> alike;
        std::ranges::for_each(shown, [&](const auto& entry) { alike[entry.second].push_back(entry.first); });
        std::erase_if(alike, [](const auto& entry) { return entry.second.size() == 1; });
        for (const auto& [text, sorted] : alike) {
            const std::string shared(sorted.front().begin(), std::ranges::mismatch(sorted.front(), sorted.back()).in1);
            const std::size_t start = prefix_within(shared, std::max<std::size_t>(columns_of(shared), 4) - 4).bytes;
            for (const std::string& name : sorted) {
                shown[name] =
                    cut(by_number ? std::to_string(++count) + ": " + name : shortened(name, 9) + name.substr(start));
            }
        }
    }
    return shown;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t columns) {
    constexpr std::size_t shortest_line = 6;
    std::vector<std::string> lines;
    while (!text.empty()) {
        std::size_t end = prefix_within(text, std::max<std::size_t>(columns, 2)).bytes;
        // A short last word, such as the 0 of "seed 0", takes its neighbour along.
        const std::size_t latest = std::min(end, text.size() - std::min(text.size(), shortest_line));
        if (const std::size_t space = text.rfind(' ', latest);
            end < text.size() && space != std::string_view::npos && space > 0) {
            end = space;
        }
        lines.emplace_back(text.substr(0, end));
        text.remove_prefix(std::min(text.find_first_not_of(' ', end), text.size()));
    }
    return lines;
}

std::string capitalised(std::string_view text) {
    if (text.empty() || text.front() < 'a' || text.front() > 'z') {
        return std::string(text);
    }
    return std::string(1, static_cast<char>(text.front() - 'a' + 'A')).append(text.substr(1));
}

std::string sentence(std::string_view text) { return capitalised(text) + (text.ends_with('.') ? "" : "."); }

}  // namespace foldspan::report
