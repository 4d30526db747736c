#pragma once

#include "base/lists.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>

#include <optional>
#include <string>
#include <string_view>

namespace foldspan::inline base {

struct Character {
    char32_t code = 0;
    std::size_t bytes = 0;  ///< 0 where the text is not valid UTF-8.
};

/// The UTF-8 character that a non-empty text begins with.
Character first_character(std::string_view text);

/// The text with control characters and invalid UTF-8 spelled out as escapes, so that it cannot steer a terminal.
std::string printable(std::string_view text);

/// A user's text for a message: printable, cut short if long, and in single quotes.
std::string in_quotes(std::string_view text);

/// "a, b and c", printable; beyond `most` names, "... and 12 more".
std::string listed(const std::vector<std::string>& names, std::size_t most = 40);

std::string joined(const std::vector<std::string>& parts, std::string_view separator);

/// "a, b and c", whatever their length.
std::string series(std::vector<std::string> parts, std::string_view conjunction = "and");

/// " Did you mean 'x'?" for the nearest of `names`, or nothing if none is near.
std::string did_you_mean(std::string_view text, const std::vector<std::string>& names);

/// Throws Error, with a message that fmt::format makes.
template <class... Values>
[[noreturn]] void throw_error(fmt::format_string<Values...> message, Values&&... values) {
    throw Error(fmt::format(message, std::forward<Values>(values)...));
}

/// As throw_error(), if the input `is_wrong`. The values are worked out either way, so they must be safe and cheap.
template <class... Values>
void refuse_if(bool is_wrong, fmt::format_string<Values...> message, Values&&... values) {
    if (is_wrong) {
        throw_error(message, std::forward<Values>(values)...);
    }
}

/// Returns what `work` does. An Error other than Stopped comes out with `place` and a colon before its message.
decltype(auto) placing_errors(std::string_view place, const auto& work) {
    try {
        return work();
    } catch (const Stopped&) {
        throw;
    } catch (const Error& error) {
        throw_error("{}: {}", place, error.what());
    }
}

/// Throws "unknown <what> 'x'. Did you mean ...? Valid: ...".
[[noreturn]] void throw_unknown(std::string_view what, std::string_view text, const std::vector<std::string>& valid);

/// "1 row", "2 rows"; give `plural` where an s does not do.
std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});

/// The finite number that is the whole of `text`, in any locale.
std::optional<double> to_number(std::string_view text);

/// The whole number, 0 or more, that is the whole of `text`.
std::optional<std::size_t> to_count(std::string_view text);

/// The items between the separators; none for an empty text, nor after a last separator.
std::vector<std::string> to_list(std::string_view text, char separator = ',');

/// Without a pair of single quotes around it, as some programs write labels.
std::string_view unquoted(std::string_view text);

inline bool is_ascii(std::string_view text) {
    unsigned char bits = 0;
    for (const char byte : text) {
        bits |= static_cast<unsigned char>(byte);
    }
    return bits < 0x80;
}

/// With ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// Reads "512M", "1.5GiB" or "2 gb". As in Slurm, units are powers of 1024. A bare number is bytes.
std::optional<std::size_t> parse_bytes(std::string_view text);

/// "1.5 GiB", rounded up.
std::string readable_bytes(std::size_t bytes);

}  // namespace foldspan::inline base
