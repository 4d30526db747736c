#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/process.hpp"
#include "request/options.hpp"

#include <foldspan/cpu.hpp>
#include <foldspan/version.hpp>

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

std::string flag_of(const request::Option& option) {
    return option.is(request::positional) ? option.value : "--" + option.name;
}

CLI::Option* add_flag(CLI::App& parser, const request::Option& option) {
    const std::string help = request::help_of(option);
    if (option.value.empty()) {
        return parser.add_flag(flag_of(option), help)->disable_flag_override()->group(option.heading);
    }
    CLI::Option* flag = parser.add_option(flag_of(option), help)->type_name(option.value);
    if (!option.is(request::positional)) {
        return flag->take_all()->group(option.heading);
    }
    return option.repeats() ? flag->expected(1, -1)->allow_extra_args() : flag;
}

/// A command, joined to its part of the parser.
class Subcommand {
public:
    Subcommand(CLI::App& program, const Command& command)
        : command_(&command),
          parser_(program.add_subcommand(command.name, command.summary)->footer("Examples:\n" + command.examples)) {
        Request defaults(command.id);
        options_ = request::options_of(defaults);
        for (const request::Option& option : options_) {
            flags_.push_back(add_flag(*parser_, option));
        }
    }

    [[nodiscard]] bool chosen() const { return parser_->parsed(); }

    [[nodiscard]] ExitStatus run() const {
        refuse_leftovers();
        Request request(command_->id);
        // This program turns the SIGBUS of a mapped file into a message.
        request.reading.format.map = true;
        for (std::size_t i = 0; i < options_.size(); ++i) {
            const request::Option& option = options_[i];
            const auto& values = flags_[i]->results();
            if (values.empty() && option.is(request::positional)) {
                throw_error("{} is missing. For example:\n{}", option.value, command_->examples);
            }
            if (!option.repeats() &&
                std::adjacent_find(values.begin(), values.end(), std::not_equal_to()) != values.end()) {
                throw_error("{} was given different values: {}. Give one.", flag_of(option), listed(values));
            }
            for (const std::string& value : values) {
                request.set(option.name, option.value.empty() ? request::Value(true) : value);
            }
        }
        request::check(request);
        return command_->run(request);
    }

private:
    void refuse_leftovers() const {
        const std::vector<std::string> names = mapped(options_, flag_of);
        auto leftovers = parser_->remaining();
        std::erase(leftovers, "--");
        for (const auto& word : leftovers) {
            if (word.size() > 1 && word.starts_with('-')) {
                const std::string name = word.substr(0, word.find('='));
                throw_error("'{1}' has no flag {2}.{3} '{0} {1} --help' lists its flags.",
                            parser_->get_parent()->get_name(), parser_->get_name(), in_quotes(name),
                            did_you_mean(name, names));
            }
        }
        if (!leftovers.empty()) {
            throw_error(
                "{} belongs to no flag. Put quotes around a value with spaces, and repeat a flag such as --model for "
                "each value. For example:\n{}",
                in_quotes(leftovers.front()), command_->examples);
        }
    }

    const Command* command_;
    CLI::App* parser_;
    std::vector<request::Option> options_;  ///< Their fields are not used.
    std::vector<CLI::Option*> flags_;
};

ExitStatus parse_and_run(const std::string& program, std::span<const Command> commands, int argc, char** argv) {
    CLI::App parser("How good is a model, how sure can you be, and is it better than another?", program);
    parser.formatter(std::make_shared<HelpFormatter>());
    parser.allow_extras()->require_subcommand(0, 1);
    parser.set_version_flag("--version",
                            fmt::format("{} {} (CPU level {})", program, version, to_string(default_cpu_level())));
    std::vector<Subcommand> subcommands;
    std::vector<std::string> names;
    for (const auto& command : commands) {
        subcommands.emplace_back(parser, command);
        names.push_back(command.name);
    }
    parser.footer(
        fmt::format("Examples:\n{}\n'{} COMMAND --help' lists a command's flags.", commands.front().examples, program));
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
        throw_error("{}. See '{} COMMAND --help'.", error.what(), program);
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

int run_program(const std::string& program, std::span<const Command> commands, int argc, char** argv) {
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
        return complain(program, request::with_flags(error.what()), ExitStatus::bad_input);
    } catch (const std::bad_alloc&) {
        return complain(program, "out of memory. Give the job more, or bound its work with --memory.",
                        ExitStatus::failed);
    } catch (const std::exception& error) {
        return complain(program, error.what(), ExitStatus::failed);
    }
}

}  // namespace foldspan::cli
