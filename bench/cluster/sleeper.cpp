// A model that sleeps instead of computing, so that a few cores can stand in for many.

#include <foldspan/plugin.hpp>

#include <algorithm>
#include <chrono>
#include <thread>

namespace {

foldspan::Model sleeper(const foldspan::Arguments& given) {
    const std::chrono::duration<double, std::milli> nap(given.number("ms"));
    const auto fit = [nap](const foldspan::Training& rows, foldspan::Context& /*context*/) {
        std::this_thread::sleep_for(nap);
        return [first = rows.targets[0]](foldspan::Rows /*features*/, foldspan::MutableRows out) {
            std::fill_n(out.data, out.rows, first);
        };
    };
    return foldspan::make_model({.identity = "sleeper", .regression = foldspan::Output::values}, fit);
}

}  // namespace

FOLDSPAN_PLUGIN(registry) { registry.add_model("sleeper", {{.name = "ms"}}, sleeper); }
