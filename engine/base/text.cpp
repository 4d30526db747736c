#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <array>
#include <charconv>
#include <cmath>
#include <utility>

namespace foldspan::inline base {
namespace {

constexpr std::size_t longest_quote = 80;

/// Controls, line separators and the marks that reorder text.
bool steers_terminal(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> costs = first_indices<std::size_t>(b.size() + 1);
    std::vector<std::size_t> above;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        const auto two_above = std::exchange(above, costs);
        costs[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            costs[j] = std::min({above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), above[j] + 1, costs[j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                costs[j] = std::min(costs[j], two_above[j - 2] + 1);
            }
        }
    }
    return costs.back();
}

/// How many edits still pass for slips of the hand. A flag's dashes are no part of its word.
std::size_t most_slips(std::string_view word) {
    const std::size_t letters = word.size() - std::min(word.find_first_not_of('-'), word.size());
    return std::min<std::size_t>((letters + 1) / 4, 2);
}

std::string shortened(std::string_view text) {
    if (text.size() <= longest_quote) {
        return printable(text);
    }
    std::size_t end = 0;
    while (end < longest_quote - 3) {
        end += std::max<std::size_t>(1, first_character(text.substr(end)).bytes);
    }
    return printable(text.substr(0, end)) + "...";
}

}  // namespace

Character first_character(std::string_view text) {
    utf8proc_int32_t code = 0;
    const utf8proc_ssize_t bytes =
        utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &code);
    return bytes > 0 ? Character{static_cast<char32_t>(code), static_cast<std::size_t>(bytes)} : Character{};
}

std::string printable(std::string_view text) {
    std::string shown;
    while (!text.empty()) {
        const auto [code, bytes] = first_character(text);
        if (bytes == 0 || (bytes == 1 && steers_terminal(code))) {
            shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
        } else if (steers_terminal(code)) {
            shown += fmt::format("\\u{:04x}", static_cast<unsigned>(code));
        } else {
            shown += text.substr(0, bytes);
        }
        text.remove_prefix(std::max<std::size_t>(1, bytes));
    }
    return shown;
}

std::string in_quotes(std::string_view text) { return "'" + shortened(text) + "'"; }

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    return fmt::format("{}", fmt::join(parts, separator));
}

std::string series(std::vector<std::string> parts, std::string_view conjunction) {
    if (parts.size() < 2) {
        return joined(parts, "");
    }
    const std::string last = std::move(parts.back());
    parts.pop_back();
    return joined(parts, ", ").append(" ").append(conjunction).append(" ").append(last);
}

std::string listed(const std::vector<std::string>& names, std::size_t most) {
    const std::vector<std::string> shown = mapped(std::span(names).first(std::min(most, names.size())), shortened);
    const std::size_t more = names.size() - shown.size();
    return more > 0 ? fmt::format("{} and {} more", joined(shown, ", "), more) : series(shown);
}

std::string did_you_mean(std::string_view text, const std::vector<std::string>& names) {
    const std::string typed = lower_case(text.substr(0, longest_quote));
    const std::string* nearest = nullptr;
    std::size_t least = SIZE_MAX;
    for (const auto& name : names) {
        const std::string known = lower_case(std::string_view(name).substr(0, longest_quote));
        const std::size_t distance = edit_distance(typed, known);
        if (distance < least && distance <= most_slips(typed.size() > known.size() ? typed : known)) {
            least = distance;
            nearest = &name;
        }
    }
    return nearest == nullptr ? "" : " Did you mean " + in_quotes(*nearest) + "?";
}

void throw_unknown(std::string_view what, std::string_view text, const std::vector<std::string>& valid) {
    throw_error("unknown {} {}.{} Valid: {}.", what, in_quotes(text), did_you_mean(text, valid), listed(valid));
}

std::string counted(std::size_t count, std::string_view singular, std::string_view plural) {
    if (count == 1) {
        return fmt::format("1 {}", singular);
    }
    return plural.empty() ? fmt::format("{} {}s", count, singular) : fmt::format("{} {}", count, plural);
}

std::optional<double> to_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) {
        text.remove_prefix(1);
    }
    double number = 0;
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data(), end, number);
    return parsed.ec == std::errc() && parsed.ptr == end && std::isfinite(number) ? std::optional(number)
                                                                                  : std::nullopt;
}

std::optional<std::size_t> to_count(std::string_view text) {
    std::size_t count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
    return error == std::errc() && end == text.data() + text.size() ? std::optional(count) : std::nullopt;
}

std::vector<std::string> to_list(std::string_view text, char separator) {
    std::vector<std::string> items;
    while (!text.empty()) {
        const std::size_t length = items.emplace_back(text.substr(0, text.find(separator))).size();
        text.remove_prefix(std::min(length + 1, text.size()));
    }
    return items;
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    std::ranges::transform(text, lower.begin(), [](char own) {
        return own >= 'A' && own <= 'Z' ? static_cast<char>(own - 'A' + 'a') : own;
    });
    return lower;
}

std::optional<std::size_t> parse_bytes(std::string_view text) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789."), text.size());
    const std::optional<double> number = to_number(text.substr(0, digits));
    std::string unit = lower_case(text.substr(digits));
    std::erase(unit, ' ');
    double scale = 1;
    if (!unit.empty() && unit != "b") {
        const std::size_t power = std::string_view("kmgtp").find(unit[0]);
        const std::string ending = unit.substr(1);
        if (power == std::string_view::npos || (!ending.empty() && ending != "b" && ending != "ib")) {
            return std::nullopt;
        }
        scale = std::pow(1024.0, static_cast<double>(power + 1));
    }
    if (!number || *number * scale < 1 || *number * scale >= 0x1p60) {
        return std::nullopt;
    }
    return static_cast<std::size_t>(*number * scale);
}

std::string readable_bytes(std::size_t bytes) {
    constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    if (bytes < 1024) {
        return fmt::format("{} bytes", bytes);
    }
    double amount = static_cast<double>(bytes) / 1024;
    std::size_t unit = 0;
    for (; amount >= 1024; ++unit) {
        amount /= 1024;
    }
    return fmt::format("{} {}", amount < 10 ? std::ceil(amount * 10) / 10 : std::ceil(amount), units.at(unit));
}

std::string_view unquoted(std::string_view text) {
    return text.size() > 2 && text.starts_with('\'') && text.ends_with('\'') ? text.substr(1, text.size() - 2) : text;
}

}  // namespace foldspan::inline base
