#include "base/thread_limits.hpp"

#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace foldspan::inline base {
namespace {

/// Limits on processes are shared with other programs, so only a trial can tell what is left of them.
std::size_t try_starting(std::size_t count) {
    std::mutex gate;
    std::vector<std::jthread> started;
    const std::lock_guard closed(gate);
    try {
        while (started.size() < count) {
            started.emplace_back([&] { const std::lock_guard passed(gate); });
        }
    } catch (const std::system_error&) {
        return started.size();
    }
    return count;
}

}  // namespace

std::size_t address_space_limit() {
    rlimit all{RLIM_INFINITY, RLIM_INFINITY};
    rlimit data = all;
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t least = std::min(all.rlim_cur, data.rlim_cur);
    return least == RLIM_INFINITY ? 0 : least;
}

std::size_t startable_threads(std::size_t wanted) {
    // A stack, and the heap that glibc reserves for a thread. Half of the space is left for the work.
    constexpr std::size_t thread_bytes = std::size_t{72} << 20U;
    if (const std::size_t limit = address_space_limit(); limit > 0) {
        wanted = std::clamp<std::size_t>(limit / 2 / thread_bytes, 1, wanted);
    }
    static std::atomic<std::size_t> proven = 1;
    if (wanted <= proven) {
        return wanted;
    }
    // For the threads that listen for signals and messages.
    constexpr std::size_t spare = 4;
    std::error_code ignored;
    const auto existing =
        static_cast<std::size_t>(std::distance(std::filesystem::directory_iterator("/proc/self/task", ignored), {}));
    const std::size_t possible = existing + try_starting(wanted + spare - std::min(existing, wanted + spare));
    return proven = std::min(wanted, std::max(possible, spare + 1) - spare);
}

}  // namespace foldspan::inline base
