#include "base/parallel.hpp"
#include "base/clocks.hpp"
#include "support/check.hpp"

#include <foldspan/error.hpp>

#include <oneapi/tbb/task_group.h>

#include <atomic>
#include <thread>

using namespace foldspan;

TEST_CASE("a parallel loop reports the error of the lowest index, even if it comes last") {
    const auto work = [](std::size_t index) {
        if (index == 3) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        if (index >= 3) {
            throw Error("index " + std::to_string(index) + ".");
        }
    };
    CHECK_ERROR(with_threads(4, [&] { for_each_index(1000, work); }), "index 3.");
}

TEST_CASE("a parallel loop runs to its end inside a caller's cancelled task") {
    std::atomic<std::size_t> done = 0;
    tbb::task_group callers;
    callers.run_and_wait([&] {
        callers.cancel();
        for_each_index(1000, [&](std::size_t /*index*/) { ++done; });
    });
    CHECK(done == 1000);
}

TEST_CASE("a CPU clock counts the threads that help in its loops") {
    const auto spin = [](std::size_t /*index*/) {
        const CpuClock own;
        while (own.seconds() < 0.002) {
        }
    };
    with_threads(4, [&] {
        const CpuClock clock;
        for_each_index(4, [&](std::size_t /*index*/) { for_each_index(5, spin); });
        for_each_in_order(20, 8, spin, [](std::size_t /*index*/) {});
        CHECK(clock.seconds() >= 40 * 0.002);
    });
}
