#include "base/parallel.hpp"

#include "base/clocks.hpp"
#include "base/handover.hpp"
#include "base/text.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <sys/resource.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>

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

/// Charges a helping thread's time to the clock of the thread that began the loop.
std::optional<CpuClock> helping(CpuClock* clock) {
    return clock == CpuClock::running() || clock == nullptr ? std::nullopt
                                                            : std::optional<CpuClock>(std::in_place, clock);
}

/// The body of a loop, whose calls come after its construction and before its destruction.
class LoopBody {
public:
    explicit LoopBody(std::function<void(std::size_t)> work) : work_(std::move(work)) { hand_over(this); }
    LoopBody(const LoopBody&) = delete;
    LoopBody& operator=(const LoopBody&) = delete;
    ~LoopBody() { take_over(&ended_); }

    void operator()(std::size_t index) const {
        take_over(this);
        {
            const auto charged = helping(clock_);
            work_(index);
        }
        hand_over(&ended_);
    }

private:
    std::function<void(std::size_t)> work_;
    CpuClock* clock_ = CpuClock::running();
    char ended_ = 0;  ///< Only its address is used.
};

/// Marks a call of a pipeline's stage, which comes after the calls that have ended before it begins.
struct Stage {
    static inline char order = 0;

    Stage() { take_over(&order); }
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;
    ~Stage() { hand_over(&order); }
};

/// How many of `wanted` threads the system lets this process have. oneTBB aborts if it cannot start one.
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

}  // namespace

std::size_t address_space_limit() {
    rlimit all{RLIM_INFINITY, RLIM_INFINITY};
    rlimit data = all;
    getrlimit(RLIMIT_AS, &all);
    getrlimit(RLIMIT_DATA, &data);
    const rlim_t least = std::min(all.rlim_cur, data.rlim_cur);
    return least == RLIM_INFINITY ? 0 : least;
}

void with_threads(std::size_t threads, const std::function<void()>& work) {
    constexpr std::size_t most_threads = 4096;
    if (threads == 0) {
        work();
        return;
    }
    refuse_if(threads > most_threads, "{} threads are too many: ask for at most {}", threads, most_threads);
    threads = startable_threads(threads);
    // TBB starts no more workers than there are cores unless its process-wide limit is raised.
    constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;
    std::optional<tbb::global_control> raised;
    if (threads > tbb::global_control::active_value(parallelism)) {
        raised.emplace(parallelism, threads);
    }
    tbb::task_arena(static_cast<int>(threads)).execute(work);
}

std::size_t current_threads() { return static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()); }

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& work) {
    std::atomic<std::size_t> first_failed = count;
    std::exception_ptr error;
    std::mutex error_mutex;
    const auto step = [&](std::size_t index) {
        try {
            if (index < first_failed) {
                // A caller's code may wait in a loop of its own, and must not start another index meanwhile.
                tbb::this_task_arena::isolate([&] { work(index); });
            }
        } catch (...) {
            const std::lock_guard lock(error_mutex);
            if (index < first_failed) {
                first_failed = index;
                error = std::current_exception();
            }
        }
    };
    if (count == 1) {
        step(0);
    } else {
        tbb::task_group_context own(tbb::task_group_context::isolated);
        const LoopBody body(std::cref(step));
        tbb::this_task_arena::isolate([&] { tbb::parallel_for(std::size_t{0}, count, body, own); });
    }
    if (error) {
        std::rethrow_exception(error);
    }
}

void for_each_in_order(std::size_t count, std::size_t window, const std::function<void(std::size_t)>& make,
                       const std::function<void(std::size_t)>& use) {
    if (count == 1 || current_threads() == 1) {
        for (std::size_t index = 0; index < count; ++index) {
            make(index);
            use(index);
        }
        return;
    }
    std::size_t next = 0;
    CpuClock* clock = CpuClock::running();
    const auto source = [&](tbb::flow_control& flow) {
        const Stage stage;
        if (next == count) {
            flow.stop();
        }
        return next < count ? next++ : count;
    };
    const auto worker = [&](std::size_t index) {
        const Stage stage;
        const auto charged = helping(clock);
        make(index);
        return index;
    };
    const auto sink = [&](std::size_t index) {
        const Stage stage;
        const auto charged = helping(clock);
        use(index);
    };
    const auto stages = tbb::make_filter<void, std::size_t>(tbb::filter_mode::serial_in_order, source) &
                        tbb::make_filter<std::size_t, std::size_t>(tbb::filter_mode::parallel, worker) &
                        tbb::make_filter<std::size_t, void>(tbb::filter_mode::serial_in_order, sink);
    tbb::task_group_context own(tbb::task_group_context::isolated);
    hand_over(&Stage::order);
    tbb::this_task_arena::isolate([&] { tbb::parallel_pipeline(window, stages, own); });
    take_over(&Stage::order);
}

}  // namespace foldspan::inline base
