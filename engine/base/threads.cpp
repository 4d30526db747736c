#include "base/threads.hpp"

#include <foldspan/error.hpp>

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <optional>

namespace foldspan::inline base {

void with_threads(std::size_t threads, const std::function<void()>& work) {
    constexpr std::size_t most_threads = 4096;
    if (threads == 0) {
        work();
        return;
    }
    if (threads > most_threads) {
        throw Error(fmt::format("{} threads are too many: ask for at most {}", threads, most_threads));
    }
    // TBB starts no more workers than there are cores unless its process-wide limit is raised.
    constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;
    std::optional<tbb::global_control> raised;
    if (threads > tbb::global_control::active_value(parallelism)) {
        raised.emplace(parallelism, threads);
    }
    tbb::task_arena(static_cast<int>(threads)).execute(work);
}

std::size_t current_threads() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

}  // namespace foldspan::inline base
