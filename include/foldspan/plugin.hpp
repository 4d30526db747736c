#pragma once

#include <foldspan/spec.hpp>
#include <foldspan/version.hpp>

#include <array>

namespace foldspan {

/// A plug-in's file holds this text, then the version that it was built against, then a zero byte.
inline constexpr std::string_view plugin_marker = "foldspan-plugin-built-against:";

using PluginStamp = std::array<char, 64>;

constexpr PluginStamp plugin_stamp(std::string_view built_against) {
    PluginStamp stamp{};
    std::size_t end = 0;
    for (const std::string_view part : {plugin_marker, built_against}) {
        for (const char letter : part) {
            stamp.at(end++) = letter;
        }
    }
    return stamp;
}

}  // namespace foldspan

/// Makes a shared library a plug-in. Use it once, outside any namespace, as the head of a function:
///
///     FOLDSPAN_PLUGIN(registry) { registry.add_model("mine", parameters, make_mine); }
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOLDSPAN_PLUGIN(registry)                                                         \
    extern "C" FOLDSPAN_API constinit const foldspan::PluginStamp foldspan_plugin_stamp = \
        foldspan::plugin_stamp(foldspan::version);                                        \
    extern "C" FOLDSPAN_API void foldspan_plugin_register(foldspan::Registry& registry)
// NOLINTEND(bugprone-macro-parentheses)
