#include "base/checksum.hpp"
#include "models/compose/inner_folds.hpp"
#include "spec/build_model.hpp"
#include "spec/built_in.hpp"
#include "spec/grid_axis.hpp"

#include <foldspan/plugin.hpp>

#include <dlfcn.h>

#include <fstream>
#include <mutex>

namespace foldspan::spec {
namespace {

constexpr std::string_view callers_origin = "caller";

void check_name(std::string_view what, const std::string& name) {
    refuse_if(!is_spec_name(name), "{} cannot name a {}. Use letters, digits, '_' and '-', and begin with a letter",
              in_quotes(name), what);
}

void check_parameters(const RegistryEntry& entry) {
    for (const models::Declaration& parameter : entry.parameters) {
        check_name("parameter", parameter.name);
        refuse_if(std::ranges::count(entry.parameters, parameter.name, &Parameter::name) > 1,
                  "{} declares its parameter {} twice", entry.name, parameter.name);
        if (!parameter.default_value.empty()) {
            placing_errors(fmt::format("{} has a bad default for {}", entry.name, parameter.name),
                           [&] { const Axis checked(parameter, read_values(parameter.default_value)); });
        }
    }
}

models::Declarations declared(std::vector<Parameter> parameters) {
    return mapped(parameters, [](Parameter& one) { return models::Declaration{std::move(one)}; });
}

/// `value` is what the parameter's `text` was read as.
template <class Value>
Value of_kind(std::optional<Value> value, const std::string& name, const std::string& text, std::string_view kind) {
    refuse_if(!value, "parameter {} is read as {}, but its value is {}. Declare it as that kind", name, kind,
              in_quotes(text));
    return *value;
}

using RegisterFunction = void (*)(Registry&);

std::string bytes_of(const std::filesystem::path& library) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(library, error);
    refuse_if(static_cast<bool>(error), "cannot read it: {}. Give the path of a shared library", error.message());
    std::string bytes(size, '\0');
    refuse_if(!std::ifstream(library, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size)),
              "cannot read it. Check the file's permissions");
    return bytes;
}

/// Reading the version from the file's bytes means that no code built for another interface ever runs.
void check_version(std::string_view bytes) {
    for (std::size_t at = bytes.find(plugin_marker); at != std::string_view::npos;
         at = bytes.find(plugin_marker, at + 1)) {
        std::string_view stamped = bytes.substr(at + plugin_marker.size(), PluginStamp().size());
        stamped = stamped.substr(0, stamped.find('\0'));
        // A patch changes no interface.
        if (stamped.starts_with(version.substr(0, version.rfind('.') + 1))) {
            return;
        }
        refuse_if(!stamped.empty() && stamped.front() >= '0' && stamped.front() <= '9',
                  "it was built against foldspan {0}, and this is {1}. Build it again against {1}", printable(stamped),
                  version);
    }
    throw Error(
        "it is not a foldspan plug-in. A plug-in is a shared library that uses FOLDSPAN_PLUGIN from "
        "<foldspan/plugin.hpp>");
}

/// The library is never closed, since models made by its code may outlive any owner.
RegisterFunction open_plugin(const std::filesystem::path& library, const std::string& checksum) {
    static std::mutex mutex;
    static std::map<void*, std::string> checksums;
    const std::scoped_lock lock(mutex);
    // For a path that it knows, the loader gives the old code. So a rebuilt library is asked for by another spelling.
    std::filesystem::path folder = std::filesystem::absolute(library).parent_path();
    void* handle = nullptr;
    for (std::size_t attempt = 0;; ++attempt, folder /= ".") {
        handle = dlopen((folder / library.filename()).c_str(), RTLD_NOW | RTLD_LOCAL);
        if (handle == nullptr || checksums.try_emplace(handle, checksum).first->second == checksum) {
            break;
        }
        refuse_if(
            attempt >= checksums.size(),
            "it was overwritten after this process loaded it. Start the program again, or build it under a new name");
    }
    void* symbol = handle != nullptr ? dlsym(handle, "foldspan_plugin_register") : nullptr;
    if (symbol == nullptr) {
        const char* reason = dlerror();
        throw_error("cannot load it: {}. Check with ldd that the libraries it needs are found",
                    printable(reason != nullptr ? reason : "no reason given"));
    }
    return reinterpret_cast<RegisterFunction>(symbol);
}

}  // namespace

void add_entry(std::vector<std::shared_ptr<const RegistryEntry>>& entries, RegistryEntry entry) {
    check_name("model or step", entry.name);
    const auto same = std::ranges::find(entries, entry.name, &RegistryEntry::name);
    refuse_if(same != entries.end() && !(*same)->origin.empty(),
              "the name {} is taken by another model or step. Register under a new one", entry.name);
    refuse_if(!entry.make_model && !entry.make_step, "{} is registered without a function that makes it", entry.name);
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
    refuse_if(found == values_.end(), "parameter {} is read, but was not declared", in_quotes(name));
    return found->second;
}

double Arguments::number(const std::string& name) const {
    return spec::of_kind(to_number(word(name)), name, word(name), "a number");
}

std::size_t Arguments::count(const std::string& name) const {
    return spec::of_kind(to_count(word(name)), name, word(name), "a count");
}

bool Arguments::flag(const std::string& name) const {
    const std::string& text = word(name);
    const bool is_flag = text == "true" || text == "false";
    return spec::of_kind(is_flag ? std::optional(text == "true") : std::nullopt, name, text, "a flag");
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
    add({{.name = name, .parameters = spec::declared(std::move(parameters)), .make_model = std::move(make)},
         std::string(spec::callers_origin)});
}

void Registry::add_step(const std::string& name, std::vector<Parameter> parameters,
                        std::function<Step(const Arguments&)> make) {
    add({{.name = name, .parameters = spec::declared(std::move(parameters)), .make_step = std::move(make)},
         std::string(spec::callers_origin)});
}

void Registry::add_loader(Loader loader) {
    models::check_loader(loader);
    refuse_if(contains(loaders_, loader.name, &Loader::name),
              "the name {} is taken by another loader. Register under a new one", in_quotes(loader.name));
    loaders_.push_back(std::move(loader));
}

void Registry::set_tuning(const TuningOptions& options) {
    tuning_ = {models::checked_inner_folds(options.folds), options.rule, options.race};
}

std::vector<RegisteredName> Registry::entries() const {
    return mapped(entries_, [&](const auto& entry) {
        return RegisteredName{entry->name,
                              static_cast<bool>(entry->make_model),
                              {entry->parameters.begin(), entry->parameters.end()},
                              entry->meaning};
    });
}

Model Registry::parse(std::string_view spec) const {
    try {
        const spec::SpecText text = spec::read_spec(spec);
        return spec::build_model(text.stages, entries_, tuning_).named(text.name);
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        throw_error("in the model spec {}: {}", in_quotes(spec), error.what());
    }
}

Model parse_model(std::string_view spec) { return Registry().parse(spec); }

void Registry::load_plugin(const std::filesystem::path& library) {
    try {
        const std::string bytes = spec::bytes_of(library);
        spec::check_version(bytes);
        Checksum checksum;
        checksum.add(bytes);
        if (std::ranges::any_of(entries_, [&](const auto& entry) { return entry->origin == checksum.text(); })) {
            return;
        }
        // A plug-in that throws halfway must leave nothing behind.
        Registry extended = *this;
        spec::open_plugin(library, checksum.text())(extended);
        for (auto& entry : extended.entries_) {
            if (!contains(entries_, entry)) {
                entry = std::make_shared<RegistryEntry>(RegistryEntry{*entry, checksum.text()});
            }
        }
        *this = std::move(extended);
    } catch (const std::exception& error) {
        throw_error("plug-in '{}': {}", printable(library.string()), error.what());
    }
}

}  // namespace foldspan
