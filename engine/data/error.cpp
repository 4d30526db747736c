#include <foldspan/error.hpp>

#include <algorithm>
#include <array>

namespace foldspan {
namespace {

/// Whose fields and arguments a front end can set.
constexpr auto owners =
    std::to_array<std::string_view>({"FileFormat::", "Forward::", "Holdout::", "MergeOptions::", "Options::",
                                     "PredictionFileOptions::", "ReadOptions::", "ReportOptions::", "Request::",
                                     "Statistics::", "read_matching::", "read_scores::", "scores_of::"});

/// The name, with any "::" in it, that a text begins with.
std::string_view leading_name(std::string_view text) {
    const std::string_view name =
        text.substr(0, text.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_:"));
    return name.substr(0, name.find_last_not_of(':') + 1);
}

/// A word may go on with digits and dashes, as UTF-16LE does.
std::string_view leading_value(std::string_view text) {
    const std::size_t word = leading_name(text).size();
    return text.substr(0, word == 0 ? 0 : text.find_first_not_of("-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", word));
}

}  // namespace

std::string spell_options(std::string_view message,
                          const std::function<std::string(std::string_view, std::optional<std::string_view>)>& spell) {
    constexpr std::string_view equals = " = ";
    std::string spelled;
    while (!message.empty()) {
        const std::string_view name = leading_name(message);
        // Users' own text stands in quotes.
        if (spelled.ends_with('\'') ||
            std::ranges::none_of(owners, [&](auto owner) { return name.starts_with(owner); })) {
            const std::size_t length = std::max<std::size_t>(name.size(), 1);
            spelled += message.substr(0, length);
            message.remove_prefix(length);
            continue;
        }
        message.remove_prefix(name.size());
        std::optional<std::string_view> value;
        if (message.starts_with(equals)) {
            value = leading_value(message.substr(equals.size()));
            message.remove_prefix(equals.size() + value->size());
        }
        spelled += spell(name, value);
    }
    return spelled;
}

std::string Error::option() const {
    std::string first;
    spell_options(
        what(), [&](std::string_view option, auto /*value*/) { return first.empty() ? first.assign(option) : first; });
    return first;
}

}  // namespace foldspan
