#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace foldspan::cli {

/// Nothing unless `text` is a whole number and no more.
std::optional<std::size_t> to_count(std::string_view text);

/// A message of the library, with the options that it names spelled as flags.
std::string with_flags(std::string_view message);

struct Flag {
    std::string name;
    std::string value;  ///< Empty for a flag that takes none.
    std::string help;
    std::string heading;
    bool repeatable = false;
    std::function<void(const std::string&)> take;
};

/// Collects a subcommand's flags for run_program(), so that only one file pays for compiling CLI11.
///
/// A `name` without dashes is a required positional argument. `value` names the value in the help. The targets must
/// outlive parsing, and keep their defaults where a flag is not given.
class Flags {
public:
    /// The heading in the help for the flags that follow.
    void heading(std::string title) { heading_ = std::move(title); }

    void toggle(const std::string& name, bool& target, const std::string& help);
    void text(const std::string& name, const std::string& value, std::string& target, const std::string& help);
    /// May be given many times.
    void texts(const std::string& name, const std::string& value, std::vector<std::string>& target,
               const std::string& help);
    /// May be given many times, each with names between commas.
    void list(const std::string& name, const std::string& value, std::vector<std::string>& target,
              const std::string& help);
    void count(const std::string& name, const std::string& value, std::size_t& target, const std::string& help);
    void count(const std::string& name, const std::string& value, std::optional<std::size_t>& target,
               const std::string& help);
    void number(const std::string& name, const std::string& value, double& target, const std::string& help);
    void number(const std::string& name, const std::string& value, std::optional<double>& target,
                const std::string& help);
    /// May be given many times. `take` gets each value as typed, and throws Error if it is wrong.
    void custom(const std::string& name, const std::string& value, std::function<void(const std::string&)> take,
                const std::string& help);

    [[nodiscard]] const std::vector<Flag>& all() const { return flags_; }

private:
    std::vector<Flag> flags_;
    std::string heading_ = "Options";
};

}  // namespace foldspan::cli
