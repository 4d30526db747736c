#include "cli/study_file.hpp"

#include "base/file.hpp"
#include "base/text.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace foldspan::cli {
namespace {

using Keys = std::initializer_list<std::string_view>;

bool is_among(std::string_view key, Keys keys) { return std::ranges::find(keys, key) != keys.end(); }

bool is_path(std::string_view key) {
    return is_among(key, {"file", "labels", "test", "test-labels", "splits", "plugin", "predictions", "save",
                          "coefficients", "json", "html", "checkpoint"});
}

bool names_plan(const StudySetting& setting) {
    return is_among(setting.key, {"folds", "bootstrap", "leave-one-out", "holdout", "forward", "splits", "test"});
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
    return own.key == common.key || (names_plan(own) && (names_plan(common) || drops_repeats || drops_time));
}

class Reader {
public:
    explicit Reader(const StudyFile& file) : file_(file) {}

    [[nodiscard]] toml::table parse() const {
        constexpr std::streamsize most_bytes = 1 << 20;
        std::ifstream in(file_.path, std::ios::binary);
        std::string text(most_bytes + 1, '\0');
        text.resize(static_cast<std::size_t>(in.read(text.data(), most_bytes + 1).gcount()));
        if (!in.eof()) {
            throw Error(fmt::format("cannot read {}. Give a TOML file of at most 1 MB.", in_quotes(file_.path)));
        }
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            fail(error.source().begin.line,
                 fmt::format("{}. A study is written in TOML, where texts stand in quotes.", error.description()));
        }
    }

    /// In the order of the file, and without the key `data`.
    [[nodiscard]] StudySettings settings_of(const toml::table& table) const {
        StudySettings settings;
        for (const auto& [name, node] : in_order(table)) {
            if (name == "models") {
                add_models(*node, settings);
            } else if (name == "model") {
                for (const std::string& spec : setting_of(name, *node).values) {
                    settings.push_back({name, {spec}, line_of(*node)});
                }
            } else if (name != "data") {
                settings.push_back(setting_of(name, *node));
            }
        }
        return settings;
    }

    [[nodiscard]] StudyData data_set_of(const toml::table& table, StudySettings common) const {
        StudyData data{{}, line_of(table), {}};
        for (StudySetting& own : settings_of(table)) {
            if (is_among(own.key, {"checkpoint", "shard", "dry-run"})) {
                fail(own.line, in_quotes(own.key) + " is for the whole study. Put it at the top of the file.");
            }
            // A model keeps its place in the order.
            const auto is_replaced = [&](const StudySetting& other) { return replaces(own, other); };
            if (const auto same = std::ranges::find_if(common, is_replaced);
                own.key == "model" && same != common.end()) {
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
            fail(data.line, "this data set has no file. Add one, as in file = \"table.csv\".");
        }
        data.name = value_of("name").empty() ? data_name(value_of("file")) : value_of("name");
        std::erase_if(data.settings, [](const StudySetting& setting) { return setting.key == "name"; });
        data.settings.push_back({"name", {data.name}, data.line});
        return data;
    }

    [[noreturn]] void fail(std::size_t line, std::string_view message) const { throw Error(file_.at(line, message)); }

private:
    static std::size_t line_of(const toml::node& node) { return node.source().begin.line; }

    static std::vector<std::pair<std::string, const toml::node*>> in_order(const toml::table& table) {
        std::vector<std::pair<std::string, const toml::node*>> members;
        for (const auto& [key, node] : table) {
            members.emplace_back(key.str(), &node);
        }
        std::ranges::sort(
            members, [](const auto& a, const auto& b) { return a.second->source().begin < b.second->source().begin; });
        return members;
    }

    void add_models(const toml::node& node, StudySettings& settings) const {
        const std::string advice = "Under [models], give each a name and a spec, as in linear = \"scale | logistic\".";
        if (!node.is_table()) {
            fail(line_of(node), "'models' is no table. " + advice);
        }
        for (const auto& [name, spec] : in_order(*node.as_table())) {
            if (!spec->is_string() || name.find_first_of("=|()[]") != std::string::npos) {
                fail(line_of(*spec), fmt::format("the model {} needs a text, and a name without = | ( ) [ ]. {}",
                                                 in_quotes(name), advice));
            }
            settings.push_back({"model", {name + "=" + spec->as_string()->get()}, line_of(*spec)});
        }
    }

    [[nodiscard]] StudySetting setting_of(std::string key, const toml::node& node) const {
        std::ranges::replace(key, '_', '-');
        StudySetting setting{key, {}, line_of(node), node.is_boolean()};
        const auto add = [&](const toml::node& value) {
            const std::string text = text_of(key, value);
            const bool is_relative = is_path(key) && !text.empty() && text != "-";
            setting.values.push_back(is_relative ? (std::filesystem::path(file_.path).parent_path() / text).string()
                                                 : text);
        };
        if (const toml::array* values = node.as_array()) {
            std::for_each(values->begin(), values->end(), add);
        } else {
            add(node);
        }
        return setting;
    }

    [[nodiscard]] std::string text_of(const std::string& key, const toml::node& node) const {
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
                fail(line_of(node), in_quotes(key) +
                                        " takes a text, a number, true or false, or a list of them. The only tables "
                                        "are [models] and [[data]].");
        }
    }

    const StudyFile& file_;
};

}  // namespace

StudyFile::StudyFile(std::string file) : path(std::move(file)) {
    const Reader reader(*this);
    const toml::table table = reader.parse();
    StudySettings common;
    for (StudySetting& setting : reader.settings_of(table)) {
        if (is_among(setting.key, {"name", "predictions", "save", "coefficients"})) {
            reader.fail(setting.line, in_quotes(setting.key) + " is for one data set. Put it under a [[data]].");
        }
        (is_among(setting.key, {"json", "html", "show", "checkpoint", "shard", "dry-run"}) ? whole : common)
            .push_back(std::move(setting));
    }
    const toml::node* data = table.get("data");
    if (data == nullptr || !data->is_array_of_tables()) {
        reader.fail(data == nullptr ? 1 : data->source().begin.line,
                    "a study needs data sets. Begin each with a line [[data]], and give its file and target.");
    }
    for (const toml::node& one : *data->as_array()) {
        StudyData found = reader.data_set_of(*one.as_table(), common);
        if (std::ranges::count(data_sets, found.name, &StudyData::name) > 0) {
            reader.fail(found.line, fmt::format("two data sets are named {}. Give this one a name of its own.",
                                                in_quotes(found.name)));
        }
        data_sets.push_back(std::move(found));
    }
}

std::string StudyFile::at(std::size_t line, std::string_view message) const {
    return fmt::format("{}, line {}: {}", printable(path), line, message);
}

}  // namespace foldspan::cli
