#pragma once

#include <foldspan/export.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::inline base {

struct Character {
    char32_t code = 0;
    std::size_t bytes = 0;  ///< 0 where the text is not valid UTF-8.
};

/// The UTF-8 character that a non-empty text begins with.
Character first_character(std::string_view text);

/// The text with control characters and invalid UTF-8 spelled out as escapes, so that it cannot steer a terminal.
FOLDSPAN_API std::string printable(std::string_view text);

/// A user's text for a message: printable, cut short if long, and in single quotes.
FOLDSPAN_API std::string in_quotes(std::string_view text);

/// "a, b and c", printable; beyond `most` names, "... and 12 more".
FOLDSPAN_API std::string listed(const std::vector<std::string>& names, std::size_t most = 40);

/// " Did you mean 'x'?" for the nearest of `names`, or nothing if none is near.
FOLDSPAN_API std::string did_you_mean(std::string_view text, const std::vector<std::string>& names);

/// Throws "unknown <what> 'x'. Did you mean ...? Valid: ...".
[[noreturn]] FOLDSPAN_API void throw_unknown(std::string_view what, std::string_view text,
                                             const std::vector<std::string>& valid);

/// "1 row", "2 rows"; give `plural` where an s does not do.
FOLDSPAN_API std::string counted(std::size_t count, std::string_view singular, std::string_view plural = {});

/// The finite number that is the whole of `text`, in any locale.
FOLDSPAN_API std::optional<double> to_number(std::string_view text);

/// With ASCII letters in lower case.
FOLDSPAN_API std::string lower_case(std::string_view text);

}  // namespace foldspan::inline base
