// What a plug-in built against another version looks like. Loading it would end the process.

#include <foldspan/plugin.hpp>

#include <cstdlib>

extern "C" FOLDSPAN_API constinit const foldspan::PluginStamp foldspan_plugin_stamp = foldspan::plugin_stamp("0.0.7");

[[gnu::constructor]] static void on_load() { std::abort(); }
