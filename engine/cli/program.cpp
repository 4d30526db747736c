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

void add_flag(CLI::App& parser, const request::Option& option) {
    const std::string help = request::help_of(option);
    if (option.value.empty()) {
        parser.add_flag(flag_of(option), help)->disable_flag_override()->group(option.heading);
        return;
    }
    CLI::Option* flag = parser.add_option(flag_of(option), help)->type_name(option.value);
    if (!option.is(request::positional)) {
        flag->take_all()->group(option.heading);
    } else if (option.repeats()) {
        flag->expected(1, -1)->allow_extra_args();
    }
}

void refuse_leftovers(const CLI::App& parser, const Command& command, const std::vector<std::string>& flags) {
    auto leftovers = parser.remaining();
    std::erase(leftovers, "--");
    for (const auto& word : leftovers) {
        if (word.size() > 1 && word.starts_with('-')) {
            const std::string name = word.substr(0, word.find('='));
            throw_error("'{1}' has no flag {2}.{3} '{0} {1} --help' lists its flags.", parser.get_parent()->get_name(),
                        command.name, in_quotes(name), did_you_mean(name, flags));
        }
    }
    if (!leftovers.empty()) {
        throw_error(
            "{} belongs to no flag. Put quotes around a value with spaces, and repeat a flag such as --model for "
            "each value. For example:\n{}",
            in_quotes(leftovers.front()), command.examples);
    }
}

/// What the command's part of the parser has read.
Request request_of(const CLI::App& parser, const Command& command) {
    Request request(command.id);
    // This program turns the SIGBUS of a mapped file into a message.
    request.reading.format.map = true;
    const std::vector<request::Option> options = request::options_of(request);
    refuse_leftovers(parser, command, mapped(options, flag_of));
    for (const request::Option& option : options) {
        const auto& values = parser.get_option(flag_of(option))->results();
        refuse_if(values.empty() && option.is(request::positional), "{} is missing. For example:\n{}", option.value,
                  command.examples);
        refuse_if(!option.repeats() && std::ranges::adjacent_find(values, std::not_equal_to()) != values.end(),
                  "{} was given different values: {}. Give one.", flag_of(option), listed(values));
        for (const std::string& value : values) {
            request.set(option.name, option.value.empty() ? request::Value(true) : value);
        }
    }
    request::check(request);
    return request;
}

ExitStatus parse_and_run(const std::string& program, std::span<const Command> commands, int argc, char** argv) {
    CLI::App parser("How good is a model, how sure can you be, and is it better than another?", program);
    parser.formatter(std::make_shared<HelpFormatter>());
    parser.allow_extras()->require_subcommand(0, 1);
    parser.set_version_flag("--version",
                            fmt::format("{} {} (CPU level {})", program, version, to_string(default_cpu_level())));
    for (const Command& command : commands) {
        CLI::App* own = parser.add_subcommand(command.name, command.summary)->footer("Examples:\n" + command.examples);
        Request defaults(command.id);
        for (const request::Option& option : request::options_of(defaults)) {
            add_flag(*own, option);
        }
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
    const auto chosen =
        std::ranges::find_if(commands, [&](const Command& one) { return parser.got_subcommand(one.name); });
    if (chosen == commands.end() || !parser.remaining().empty()) {
        throw_unknown("command", parser.remaining().empty() ? argv[1] : parser.remaining().front(),
                      mapped(commands, &Command::name));
    }
    return chosen->run(request_of(*parser.get_subcommand(chosen->name), *chosen));
}

/// Keeps the message's own line breaks, and nothing else that could steer the terminal.
int complain(const std::string& program, std::string_view message, ExitStatus status) {
    std::string text = program + ": ";
    for (const std::string& line : to_list(message, '\n')) {
        text += printable(line) + '\n';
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
