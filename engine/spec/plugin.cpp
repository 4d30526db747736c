#include "base/checksum.hpp"
#include "base/text.hpp"
#include "spec/entry.hpp"

#include <foldspan/plugin.hpp>

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <fstream>

namespace foldspan::spec {
namespace {

using RegisterFunction = void (*)(Registry&);

std::string bytes_of(const std::filesystem::path& library) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(library, error);
    if (error) {
        throw Error(fmt::format("cannot read it: {}. Give the path of a shared library", error.message()));
    }
    std::string bytes(size, '\0');
    if (!std::ifstream(library, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(size))) {
        throw Error("cannot read it. Check the file's permissions");
    }
    return bytes;
}

/// Reading the version from the file's bytes means that no code built for another interface ever runs.
void check_version(std::string_view bytes) {
    for (std::size_t at = bytes.find(plugin_marker); at != std::string_view::npos;
         at = bytes.find(plugin_marker, at + 1)) {
        std::string_view stamped = bytes.substr(at + plugin_marker.size(), PluginStamp().size());
        stamped = stamped.substr(0, stamped.find('\0'));
        if (stamped == version) {
            return;
        }
        if (!stamped.empty() && stamped.front() >= '0' && stamped.front() <= '9') {
            throw Error(fmt::format("it was built against foldspan {0}, and this is {1}. Build it again against {1}",
                                    printable(stamped), version));
        }
    }
    throw Error(
        "it is not a foldspan plug-in. A plug-in is a shared library that uses FOLDSPAN_PLUGIN from "
        "<foldspan/plugin.hpp>");
}

/// The library is never closed, since models made by its code may outlive any owner.
RegisterFunction open_plugin(const std::filesystem::path& library) {
    void* handle = dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW | RTLD_LOCAL);
    void* symbol = handle != nullptr ? dlsym(handle, "foldspan_plugin_register") : nullptr;
    if (symbol == nullptr) {
        const char* reason = dlerror();
        throw Error(fmt::format("cannot load it: {}. Check with ldd that the libraries it needs are found",
                                printable(reason != nullptr ? reason : "no reason given")));
    }
    return reinterpret_cast<RegisterFunction>(symbol);
}

}  // namespace
}  // namespace foldspan::spec

namespace foldspan {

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
        spec::open_plugin(library)(extended);
        for (auto& entry : extended.entries_) {
            if (std::ranges::count(entries_, entry) == 0) {
                entry = std::make_shared<RegistryEntry>(RegistryEntry{*entry, checksum.text()});
            }
        }
        *this = std::move(extended);
    } catch (const std::exception& error) {
        throw Error(fmt::format("plug-in '{}': {}", printable(library.string()), error.what()));
    }
}

}  // namespace foldspan
