#pragma once

#include "cli/flags/flags.hpp"

#include <memory>

namespace foldspan::cli {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 3 };

struct CommandHelp {
    std::string name;
    std::string summary;
    std::string examples;  ///< Indented command lines.
};

/// A subcommand. It reports errors by throwing; run_program() turns them into a message and an exit status.
class Command {
public:
    virtual ~Command() = default;
    [[nodiscard]] virtual CommandHelp help() const = 0;
    virtual void declare(Flags& flags) = 0;
    /// Called before run(), with the flags that were given.
    virtual void check_given(const std::vector<std::string>& /*flags*/) const {}
    virtual ExitStatus run() = 0;
};

/// Parses the arguments, runs the chosen command and returns the exit status.
int run_program(const std::string& program, const std::vector<std::unique_ptr<Command>>& commands, int argc,
                char** argv);

std::unique_ptr<Command> run_command();
std::unique_ptr<Command> study_command();
std::unique_ptr<Command> splits_command();
std::unique_ptr<Command> score_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> fit_command();
std::unique_ptr<Command> predict_command();
std::unique_ptr<Command> merge_command();
std::unique_ptr<Command> report_command();

}  // namespace foldspan::cli
