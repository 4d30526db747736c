#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace foldspan::cli {

/// Declares a subcommand's flags. It wraps CLI11 so that only one file pays for compiling that.
///
/// A `name` without dashes is a required positional argument. `value` names the value in the help. The targets must
/// outlive parsing, and keep their defaults where a flag is not given.
class Flags {
public:
    explicit Flags(CLI::App& command) : command_(&command) {}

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
    /// `take` gets the value as typed, and throws Error if it is wrong.
    void custom(const std::string& name, const std::string& value, std::function<void(const std::string&)> take,
                const std::string& help);

private:
    CLI::App* command_;
    std::string heading_ = "Options";
};

}  // namespace foldspan::cli
