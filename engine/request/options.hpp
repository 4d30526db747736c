#pragma once

#include "request/request.hpp"

namespace foldspan::request {

struct ByteCount {
    std::size_t* value;
};
struct TimeSpan {
    double* value;
};

/// The member of a Request that an option sets. Its type says how a value is read.
using Field = std::variant<bool*, std::optional<bool>*, std::size_t*, std::optional<std::size_t>*, double*, ByteCount,
                           TimeSpan, std::optional<char>*, std::string*, std::vector<std::string>*, Request::Path*,
                           std::vector<Request::Path>*, std::vector<RowFilter>*, std::map<std::string, std::string>*,
                           std::optional<Task>*, TuningRule*, IntervalMethod*, CpuLevel*, TableFormat*, Shard*>;

/// What sets an option apart. Each is a bit.
enum Trait : unsigned {
    positional = 1U << 0U,  ///< On the command line, it has no flag and must be given.
    input = 1U << 1U,       ///< It names a file that is read.
    output = 1U << 2U,      ///< It names a file that is written.
    names_plan = 1U << 3U,
    of_file = 1U << 4U,     ///< It describes a file, so in Python it does not go with arrays.
    no_keyword = 1U << 5U,  ///< Python has an argument or a method for it, or lacks it.
    takes_auto = 1U << 6U,  ///< A count that may be `auto`.
};

struct Option {
    std::string name;   ///< The flag without its dashes, the study key, and with _ for - the keyword.
    std::string value;  ///< What the help calls it; empty for a switch. A list with commas ends in ",...".
    Field field;
    unsigned commands = 0;
    std::string help;  ///< Without the default, which help_of() adds.
    unsigned traits = 0;
    std::string in_messages{};  ///< The library's name for it, if that does not end in the option's own.
    std::string heading{};

    [[nodiscard]] bool is(Trait trait) const { return (traits & trait) != 0; }
    [[nodiscard]] FOLDSPAN_API bool repeats() const;
    [[nodiscard]] FOLDSPAN_API bool is_path() const;
};

/// The table of all commands' options. The fields are those of `request`.
std::vector<Option> all_options(Request& request);

/// Those of the request's command, in the order of the help.
FOLDSPAN_API std::vector<Option> options_of(Request& request);

/// The help, with the field's value as the default.
FOLDSPAN_API std::string help_of(const Option& option);

/// The files that the options with this trait name, each with its option.
FOLDSPAN_API std::vector<std::pair<std::string, std::string>> paths_of(Request request, Trait trait);

/// How a message names an option, to be spelled by one of the next two.
std::string mention(std::string_view option);
FOLDSPAN_API std::string with_flags(std::string_view message);
FOLDSPAN_API std::string with_keywords(std::string_view message);

}  // namespace foldspan::request
