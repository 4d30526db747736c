#include "cli/study_file.hpp"

#include "base/checksum.hpp"
#include "base/text.hpp"
#include "request/options.hpp"

#include <toml++/toml.h>

#include <fstream>

namespace foldspan::cli {
namespace {

using Keys = std::initializer_list<std::string_view>;

bool is_among(std::string_view key, Keys keys) { return contains(keys, key); }

/// Nothing if the command has no such option. Its field is not to be used.
std::optional<request::Option> option_of(request::Command command, const std::string& key) {
    Request unused(command);
    const std::vector<request::Option> options = request::options_of(unused);
    const auto found = std::ranges::find(options, key, &request::Option::name);
    return found != options.end() ? std::optional(*found) : std::nullopt;
}

bool has_trait(const StudySetting& setting, request::Trait trait) {
    const auto option = option_of(request::run, setting.key);
    return option && option->is(trait);
}

bool is_of_machine(const std::string& key) {
    const auto option = option_of(request::study, key);
    return option && option->heading == "Machine";
}

/// Whether the key, at the top of the file, is about the study itself and not about each of its runs.
bool is_of_study(const std::string& key) {
    return key != "file" && option_of(request::study, key) && !is_of_machine(key);
}

bool replaces(const StudySetting& own, const StudySetting& common) {
    if (own.key == "model" && common.key == "model") {
        const auto name_of = [](const StudySetting& model) {
            // An equals sign within brackets belongs to a parameter.
            const std::string& spec = model.values[0];
            const std::size_t end = spec.find_first_of("=|([");
            return end != std::string::npos && spec[end] == '=' ? spec.substr(0, end) : spec;
        };
        return name_of(own) == name_of(common);
    }
    const bool drops_repeats = common.key == "repeats" && !is_among(own.key, {"folds", "holdout"});
    const bool drops_time = is_among(common.key, {"gap", "time-gap", "window"}) && own.key != "forward";
    const bool is_of_plan = has_trait(common, request::names_plan) || drops_repeats || drops_time;
    return own.key == common.key || (has_trait(own, request::names_plan) && is_of_plan);
}

[[noreturn]] void fail(const StudyFile& file, std::size_t line, std::string_view message) {
    throw_error("{}: {}", file.at(line), message);
}

/// Each dot of a key nests a table, and the parser takes them apart by recursion.
void check_depth(const StudyFile& file, std::string_view text) {
    constexpr std::size_t most_dots = 10'000;
    std::size_t dots = 0;
    std::size_t line = 1;
    for (const char letter : text) {
        line += letter == '\n' ? 1 : 0;
        if (letter == '.' && ++dots > most_dots) {
            fail(file, line,
                 fmt::format("the file is past the limit of {} dots. Use plain keys, and fewer data sets.", most_dots));
        }
    }
}

toml::table parse(const StudyFile& file) {
    constexpr std::streamsize most_bytes = 1 << 20;
    std::ifstream in(file.path, std::ios::binary);
    std::string text(most_bytes + 1, '\0');
    text.resize(static_cast<std::size_t>(in.read(text.data(), most_bytes + 1).gcount()));
    refuse_if(!in.eof(), "cannot read {}. Give a TOML file of at most 1 MB.", in_quotes(file.path));
    check_depth(file, text);
    try {
        return toml::parse(text);
    } catch (const toml::parse_error& error) {
        fail(file, error.source().begin.line,
             fmt::format("{}. A study is written in TOML, where texts stand in quotes.", error.description()));
    }
}

std::size_t line_of(const toml::node& node) { return node.source().begin.line; }

std::vector<std::pair<std::string, const toml::node*>> in_order(const toml::table& table) {
    std::vector<std::pair<std::string, const toml::node*>> members;
    for (const auto& [key, node] : table) {
        members.emplace_back(key.str(), &node);
    }
    std::ranges::sort(members,
                      [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });
    return members;
}

std::string text_of(const StudyFile& file, const std::string& key, const toml::node& node) {
    switch (node.type()) {
        case toml::node_type::string:
            return node.as_string()->get();
        case toml::node_type::integer:
            return std::to_string(node.as_integer()->get());
        case toml::node_type::floating_point:
            return fmt::format("{}", node.as_floating_point()->get());
        case toml::node_type::boolean:
            return node.as_boolean()->get() ? "yes" : "no";
        default:
            fail(file, line_of(node),
                 in_quotes(key) +
                     " takes a text, a number, true or false, or a list of them. The only tables "
                     "are [models] and [[data]].");
    }
}

StudySetting setting_of(const StudyFile& file, std::string key, const toml::node& node) {
    std::ranges::replace(key, '_', '-');
    using enum StudySetting::Form;
    StudySetting setting{key, {}, line_of(node), node.is_boolean() ? boolean : node.is_array() ? list : one};
    const auto option = option_of(request::run, key);
    const auto add = [&](const toml::node& value) {
        const std::string text = text_of(file, key, value);
        const bool is_relative = option && option->is_path() && !text.empty() && text != "-";
        setting.values.push_back(is_relative ? (std::filesystem::path(file.path).parent_path() / text).string() : text);
    };
    if (const toml::array* values = node.as_array()) {
        std::for_each(values->begin(), values->end(), add);
    } else {
        add(node);
    }
    return setting;
}

void add_models(const StudyFile& file, const toml::node& node, StudySettings& settings) {
    const std::string advice = "Under [models], give each a name and a spec, as in linear = \"scale | logistic\".";
    if (!node.is_table()) {
        fail(file, line_of(node), "'models' is no table. " + advice);
    }
    for (const auto& [name, spec] : in_order(*node.as_table())) {
        if (!spec->is_string() || name.find_first_of("=|()[]") != std::string::npos) {
            fail(file, line_of(*spec),
                 fmt::format("the model {} needs a text, and a name without = | ( ) [ ]. {}", in_quotes(name), advice));
        }
        settings.push_back({"model", {name + "=" + spec->as_string()->get()}, line_of(*spec)});
    }
}

/// In the order of the file, and without the key `data`.
StudySettings settings_of(const StudyFile& file, const toml::table& table) {
    StudySettings settings;
    for (const auto& [name, node] : in_order(table)) {
        if (name == "models") {
            add_models(file, *node, settings);
        } else if (name == "model") {
            for (const std::string& spec : setting_of(file, name, *node).values) {
                settings.push_back({name, {spec}, line_of(*node)});
            }
        } else if (name != "data") {
            settings.push_back(setting_of(file, name, *node));
        }
    }
    return settings;
}

StudyData data_set_of(const StudyFile& file, const toml::table& table, StudySettings common) {
    StudyData data{{}, line_of(table), {}};
    for (StudySetting& own : settings_of(file, table)) {
        if (is_among(own.key, {"checkpoint", "shard", "dry-run"})) {
            fail(file, own.line, in_quotes(own.key) + " is for the whole study. Put it at the top of the file.");
        }
        // A model keeps its place in the order.
        const auto is_replaced = [&](const StudySetting& other) { return replaces(own, other); };
        if (const auto same = std::ranges::find_if(common, is_replaced); own.key == "model" && same != common.end()) {
            *same = std::move(own);
        } else {
            std::erase_if(common, is_replaced);
            data.settings.push_back(std::move(own));
        }
    }
    data.settings.insert(data.settings.begin(), common.begin(), common.end());
    const auto value_of = [&](std::string_view key) {
        const auto found = std::ranges::find(data.settings, key, &StudySetting::key);
        return found == data.settings.end() || found->values.empty() ? "" : found->values[0];
    };
    if (value_of("file").empty()) {
        fail(file, data.line, "this data set has no file. Add one, as in file = \"table.csv\".");
    }
    data.name = value_of("name").empty() ? data_name(value_of("file")) : value_of("name");
    std::erase_if(data.settings, [](const StudySetting& setting) { return setting.key == "name"; });
    data.settings.push_back({"name", {data.name}, data.line});
    return data;
}

void take(Request& request, const StudySetting& setting) {
    const auto option = option_of(request.command, setting.key);
    if (!option) {
        std::vector<std::string> keys{"models"};
        std::ranges::transform(request::options_of(request), std::back_inserter(keys), &request::Option::name);
        throw_error("there is no key {}.{} The keys are the flags that 'foldspan run --help' lists.",
                    in_quotes(setting.key), did_you_mean(setting.key, keys));
    }
    // Each item of a list stands for the flag once. A list for a flag of one value is passed on whole, to be refused.
    using enum StudySetting::Form;
    if (setting.form == list && !option->repeats()) {
        request.set(setting.key, setting.values);
        return;
    }
    for (const std::string& value : setting.values) {
        request.set(setting.key, setting.form == boolean ? request::Value(value == "yes") : value);
    }
}

/// What can be found wrong without the data, so that it is said once and before any work.
void check_names(const StudyFile& file, const StudySettings& settings) {
    Registry names;
    const auto check_each = [&](std::string_view key, const auto& look_up) {
        for (const StudySetting& setting : settings) {
            for (const std::string& value : setting.key == key ? setting.values : std::vector<std::string>()) {
                placing_errors(file.at(setting.line), [&] { static_cast<void>(look_up(value)); });
            }
        }
    };
    check_each("plugin", [&](const std::string& path) { names.load_plugin(path); });
    check_each("model", [&](const std::string& spec) { return names.parse(spec); });
    check_each("metric", [](const std::string& name) { return metric(name); });
}

/// The name itself, if it is safe for a folder on any file system.
std::string folder_for(const std::string& name) {
    constexpr std::size_t longest = 100;
    std::string folder = name.substr(0, longest);
    std::ranges::replace_if(
        folder, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
    return folder == name ? folder : fmt::format("{}.{:016x}", folder, hash_bytes(name));
}

Request run_of(const StudyFile& file, const StudyData& data, const Request& flags) {
    Request run(request::run);
    run.reading.format.map = flags.reading.format.map;
    for (const StudySetting& setting : data.settings) {
        placing_errors(file.at(setting.line), [&] { take(run, setting); });
    }
    check_names(file, data.settings);
    for (const auto& [key, value] : file.whole.given) {
        if (key == "checkpoint") {
            run.set(key, (file.whole.options.checkpoint / folder_for(data.name)).string());
        } else if (key == "shard" || is_of_machine(key)) {
            run.set(key, value);
        }
    }
    request::check(run);
    return run;
}

}  // namespace

StudyFile::StudyFile(const Request& given) : path(given.file), whole(given) {
    const toml::table table = parse(*this);
    StudySettings common;
    for (StudySetting& setting : settings_of(*this, table)) {
        if (setting.key == "name" || (has_trait(setting, request::output) && !is_of_study(setting.key))) {
            fail(*this, setting.line, in_quotes(setting.key) + " is for one data set. Put it under a [[data]].");
        }
        if (!is_of_study(setting.key)) {
            common.push_back(std::move(setting));
        } else if (!given.has(setting.key)) {
            placing_errors(at(setting.line), [&] { take(whole, setting); });
        }
    }
    const toml::node* data = table.get("data");
    if (data == nullptr || !data->is_array_of_tables()) {
        fail(*this, data == nullptr ? 1 : line_of(*data),
             "a study needs data sets. Begin each with a line [[data]], and give its file and target.");
    }
    if (constexpr std::size_t most = 1000; data->as_array()->size() > most) {
        const char* remedy = "Divide it, and join the results with 'foldspan compare'.";
        fail(*this, line_of(data->as_array()->at(most)),
             fmt::format("the study is past the limit of {} data sets. {}", most, remedy));
    }
    for (const toml::node& one : *data->as_array()) {
        StudyData found = data_set_of(*this, *one.as_table(), common);
        if (contains(data_sets, found.name, &StudyData::name)) {
            fail(*this, found.line,
                 fmt::format("two data sets are named {}. Give this one a name of its own.", in_quotes(found.name)));
        }
        runs.push_back(run_of(*this, found, given));
        data_sets.push_back(std::move(found));
    }
}

std::string StudyFile::at(std::size_t line) const { return fmt::format("{}, line {}", printable(path), line); }

}  // namespace foldspan::cli
