#include "base/text.hpp"
#include "models/compose/inner_folds.hpp"
#include "models/core/savable.hpp"
#include "spec/build_model.hpp"
#include "spec/built_in.hpp"
#include "spec/grid_axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace foldspan::spec {
namespace {

constexpr std::string_view callers_origin = "caller";

void check_name(std::string_view what, const std::string& name) {
    if (!is_spec_name(name)) {
        throw Error(fmt::format("{} cannot name a {}. Use letters, digits, '_' and '-', and begin with a letter",
                                in_quotes(name), what));
    }
}

void check_parameters(const RegistryEntry& entry) {
    for (const Parameter& parameter : entry.parameters) {
        check_name("parameter", parameter.name);
        if (std::ranges::count(entry.parameters, parameter.name, &Parameter::name) > 1) {
            throw Error(fmt::format("{} declares its parameter {} twice", entry.name, parameter.name));
        }
        try {
            if (!parameter.default_value.empty()) {
                const Axis checked(parameter, read_values(parameter.default_value));
            }
        } catch (const Error& error) {
            throw Error(fmt::format("{} has a bad default for {}: {}", entry.name, parameter.name, error.what()));
        }
    }
}

[[noreturn]] void throw_wrong_kind(const std::string& name, const std::string& value, std::string_view kind) {
    throw Error(fmt::format("parameter {} is read as {}, but its value is {}. Declare it as that kind", name, kind,
                            in_quotes(value)));
}

}  // namespace

void add_entry(std::vector<std::shared_ptr<const RegistryEntry>>& entries, RegistryEntry entry) {
    check_name("model or step", entry.name);
    const auto same = std::ranges::find(entries, entry.name, &RegistryEntry::name);
    if (same != entries.end() && (!(*same)->origin.empty() || is_reserved(entry.name))) {
        throw Error(fmt::format("the name {} is taken by another model or step. Register under a new one", entry.name));
    }
    if (!entry.make_model && !entry.make_step) {
        throw Error(fmt::format("{} is registered without a function that makes it", entry.name));
    }
    check_parameters(entry);
    if (same != entries.end()) {
        entries.erase(same);
    }
    entries.push_back(std::make_shared<RegistryEntry>(std::move(entry)));
}

}  // namespace foldspan::spec

namespace foldspan {

const std::string& Arguments::word(const std::string& name) const {
    const auto found = values_.find(name);
    if (found == values_.end()) {
        throw Error(fmt::format("parameter {} is read, but was not declared", in_quotes(name)));
    }
    return found->second;
}

double Arguments::number(const std::string& name) const {
    const std::optional<double> value = to_number(word(name));
    if (!value) {
        spec::throw_wrong_kind(name, word(name), "a number");
    }
    return *value;
}

std::size_t Arguments::count(const std::string& name) const {
    const std::string& text = word(name);
    std::size_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) {
        spec::throw_wrong_kind(name, text, "a count");
    }
    return value;
}

bool Arguments::flag(const std::string& name) const {
    const std::string& text = word(name);
    if (text != "true" && text != "false") {
        spec::throw_wrong_kind(name, text, "a flag");
    }
    return text == "true";
}

Registry::Registry() {
    for (const models::Descriptor& descriptor : spec::built_ins()) {
        if (descriptor.make_model || descriptor.make_step) {
            add({descriptor});
        }
    }
    std::ranges::sort(entries_, {}, &RegistryEntry::name);
}

void Registry::add(RegistryEntry entry) { spec::add_entry(entries_, std::move(entry)); }

void Registry::add_model(const std::string& name, std::vector<Parameter> parameters,
                         std::function<Model(const Arguments&)> make) {
    add({{.name = name, .parameters = std::move(parameters), .make_model = std::move(make)},
         std::string(spec::callers_origin)});
}

void Registry::add_step(const std::string& name, std::vector<Parameter> parameters,
                        std::function<Step(const Arguments&)> make) {
    add({{.name = name, .parameters = std::move(parameters), .make_step = std::move(make)},
         std::string(spec::callers_origin)});
}

void Registry::add_loader(Loader loader) {
    models::check_loader(loader);
    if (std::ranges::count(loaders_, loader.name, &Loader::name) > 0) {
        throw Error(
            fmt::format("the name {} is taken by another loader. Register under a new one", in_quotes(loader.name)));
    }
    loaders_.push_back(std::move(loader));
}

void Registry::set_tuning(const TuningOptions& options) {
    tuning_ = {models::checked_inner_folds(options.folds), options.rule};
}

std::vector<RegisteredName> Registry::entries() const {
    std::vector<RegisteredName> names;
    names.reserve(entries_.size());
    for (const auto& entry : entries_) {
        names.push_back({entry->name, static_cast<bool>(entry->make_model), entry->parameters, entry->meaning});
    }
    return names;
}

Model Registry::parse(std::string_view spec) const {
    try {
        const spec::SpecText text = spec::read_spec(spec);
        return spec::build_model(text.stages, entries_, tuning_).named(text.name);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        throw Error(fmt::format("in the model spec {}: {}", in_quotes(spec), error.what()));
    }
}

Model parse_model(std::string_view spec) { return Registry().parse(spec); }

}  // namespace foldspan
