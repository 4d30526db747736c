// A model that is not thread-safe and fails if two of its fits overlap, and a step.

#include <foldspan/plugin.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace {

std::atomic<int> running{0};

foldspan::Model serial(const foldspan::Arguments& given) {
    const foldspan::Traits traits{.identity = "serial", .regression = foldspan::Output::values, .thread_safe = false};
    return foldspan::make_model(traits, [guess = given.number("guess")](const auto& /*training*/, auto& /*context*/) {
        const bool alone = ++running == 1;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        --running;
        if (!alone) {
            throw foldspan::Error("two fits overlapped");
        }
        return
            [guess](foldspan::Rows /*features*/, foldspan::MutableRows out) { std::fill_n(out.data, out.rows, guess); };
    });
}

}  // namespace

FOLDSPAN_PLUGIN(registry) {
    registry.add_model("serial", {{.name = "guess", .default_value = "0"}}, serial);
    registry.add_step("standardise", {}, [](const foldspan::Arguments& /*given*/) { return foldspan::scale(); });
}
