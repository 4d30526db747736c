#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/heap.hpp"
#include "cli/signals.hpp"

#include <foldspan/cpu.hpp>
#include <foldspan/error.hpp>
#include <foldspan/version.hpp>

#include <fmt/core.h>
#include <CLI/CLI.hpp>

#include <iostream>

namespace foldspan::cli {
namespace {

class HelpFormatter : public CLI::Formatter {
public:
    HelpFormatter() { column_width(30); }
    // Newer versions of CLI11 reflow the footer, which would break the examples' lines.
    std::string make_footer(const CLI::App* /*app*/) const override { return {}; }
    std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode mode) const override {
        return CLI::Formatter::make_help(app, std::move(name), mode) + "\n" + app->get_footer() + "\n";
    }
    std::string make_option_opts(const CLI::Option* option) const override {
        return option->get_positional() || option->get_type_name().empty() ? "" : " " + option->get_type_name();
    }
};

CLI::Option* add_flag(CLI::App& parser, const Flag& flag) {
    if (flag.value.empty() && flag.name.starts_with('-')) {
        return parser.add_flag(flag.name, flag.help)->disable_flag_override()->group(flag.heading);
    }
    CLI::Option* option = parser.add_option(flag.name, flag.help)->type_name(flag.value);
    if (flag.name.starts_with('-')) {
        return option->take_all()->group(flag.heading);
    }
    return flag.repeatable ? option->expected(1, -1)->allow_extra_args() : option;
}

/// A command, joined to its part of the parser.
class Subcommand {
public:
    Subcommand(CLI::App& program, Command& command) : command_(&command) {
        const CommandHelp help = command.help();
        parser_ = program.add_subcommand(help.name, help.summary)->footer("Examples:\n" + help.examples);
        command.declare(flags_);
        for (const Flag& flag : flags_.all()) {
            options_.push_back(add_flag(*parser_, flag));
        }
    }

    [[nodiscard]] bool chosen() const { return parser_->parsed(); }

    [[nodiscard]] ExitStatus run() const {
        refuse_leftovers();
        std::vector<std::string> given;
        for (std::size_t i = 0; i < options_.size(); ++i) {
            const Flag& flag = flags_.all()[i];
            const auto& values = options_[i]->results();
            if (values.empty() && !flag.name.starts_with('-')) {
                throw Error(fmt::format("{} is missing. For example:\n{}", flag.name, command_->help().examples));
            }
            if (!flag.repeatable &&
                std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end()) {
                throw Error(fmt::format("{} was given different values: {}. Give one.", flag.name, listed(values)));
            }
            std::for_each(values.begin(), values.end(), flag.take);
            if (!values.empty()) {
                given.push_back(flag.name);
            }
        }
        command_->check_given(given);
        return command_->run();
    }

private:
    void refuse_leftovers() const {
        std::vector<std::string> names;
        for (const Flag& flag : flags_.all()) {
            if (flag.name.starts_with('-')) {
                names.push_back(flag.name);
            }
        }
        auto leftovers = parser_->remaining();
        std::erase(leftovers, "--");
        for (const auto& word : leftovers) {
            if (word.size() > 1 && word.starts_with('-')) {
                const std::string name = word.substr(0, word.find('='));
                throw Error(fmt::format("'{1}' has no flag {2}.{3} '{0} {1} --help' lists its flags.",
                                        parser_->get_parent()->get_name(), parser_->get_name(), in_quotes(name),
                                        did_you_mean(name, names)));
            }
        }
        if (!leftovers.empty()) {
            throw Error(
                fmt::format("{} belongs to no flag. Put quotes around a value with spaces, and repeat a flag "
                            "such as --model for each value. For example:\n{}",
                            in_quotes(leftovers.front()), command_->help().examples));
        }
    }

    Command* command_;
    CLI::App* parser_;
    Flags flags_;
    std::vector<CLI::Option*> options_;
};

ExitStatus parse_and_run(const std::string& program, const std::vector<std::unique_ptr<Command>>& commands, int argc,
                         char** argv) {
    CLI::App parser("How good is a model, how sure can you be, and is it better than another?", program);
    parser.formatter(std::make_shared<HelpFormatter>());
    parser.allow_extras()->require_subcommand(0, 1);
    parser.set_version_flag("--version",
                            fmt::format("{} {} (CPU level {})", program, version, to_string(default_cpu_level())));
    std::vector<Subcommand> subcommands;
    std::vector<std::string> names;
    for (const auto& command : commands) {
        subcommands.emplace_back(parser, *command);
        names.push_back(command->help().name);
    }
    parser.footer(fmt::format("Examples:\n{}\n'{} COMMAND --help' lists a command's flags.",
                              commands.front()->help().examples, program));
    if (argc < 2) {
        std::cerr << parser.help();
        return ExitStatus::bad_input;
    }
    try {
        parser.parse(argc, argv);
    } catch (const CLI::Success& request) {
        parser.exit(request);
        return ExitStatus::done;
    } catch (const CLI::ParseError& error) {
        throw Error(fmt::format("{}. See '{} COMMAND --help'.", error.what(), program));
    }
    const auto chosen = std::find_if(subcommands.begin(), subcommands.end(), std::mem_fn(&Subcommand::chosen));
    if (chosen == subcommands.end() || !parser.remaining().empty()) {
        throw_unknown("command", parser.remaining().empty() ? argv[1] : parser.remaining().front(), names);
    }
    return chosen->run();
}

/// Keeps the message's own line breaks, and nothing else that could steer the terminal.
int complain(const std::string& program, std::string_view message, ExitStatus status) {
    std::string text = program + ": ";
    while (!message.empty()) {
        const std::string_view line = message.substr(0, message.find('\n'));
        text += printable(line) + '\n';
        message.remove_prefix(std::min(line.size() + 1, message.size()));
    }
    std::cerr << text;
    return static_cast<int>(status);
}

}  // namespace

int run_program(const std::string& program, const std::vector<std::unique_ptr<Command>>& commands, int argc,
                char** argv) {
    keep_freed_memory(0, 1);
    explain_lost_files();
    try {
        const ExitStatus status = parse_and_run(program, commands, argc, argv);
        if (!std::cout.flush()) {
            throw SystemError("cannot write to standard output. Check that its disk has room.");
        }
        return static_cast<int>(status);
    } catch (const Stopped& stop) {
        return complain(program, stop.what(), ExitStatus::stopped);
    } catch (const SystemError& error) {
        return complain(program, error.what(), ExitStatus::failed);
    } catch (const Error& error) {
        return complain(program, with_flags(error.what()), ExitStatus::bad_input);
    } catch (const std::bad_alloc&) {
        return complain(program, "out of memory. Give the job more, or bound its work with --memory.",
                        ExitStatus::failed);
    } catch (const std::exception& error) {
        return complain(program, error.what(), ExitStatus::failed);
    }
}

}  // namespace foldspan::cli
