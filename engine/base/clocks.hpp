#pragma once

#include <atomic>
#include <chrono>
#include <ctime>
#include <utility>

namespace foldspan::inline base {

class Stopwatch {
public:
    [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// While it lives, it counts the CPU time of its thread, and of the threads that help in that one's parallel loops.
class CpuClock {
public:
    /// With `helped`, the time goes to that clock in the end.
    explicit CpuClock(CpuClock* helped = nullptr) : helped_(helped) {}
    ~CpuClock() {
        newest = earlier_;
        if (helped_ != nullptr) {
            helped_->charge(seconds());
        }
    }
    CpuClock(const CpuClock&) = delete;
    CpuClock& operator=(const CpuClock&) = delete;

    /// The calling thread's newest clock, or null.
    static CpuClock* running() { return newest; }
    /// Adds time that was spent elsewhere on its behalf.
    void charge(double seconds) { of_helpers_ += seconds; }
    /// For its own thread to call.
    [[nodiscard]] double seconds() const { return thread_seconds() - start_ + of_helpers_; }

private:
    static double thread_seconds() {
        timespec now{};
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
    }

    static inline thread_local CpuClock* newest = nullptr;

    CpuClock* helped_;
    CpuClock* earlier_ = std::exchange(newest, this);
    double start_ = thread_seconds();
    std::atomic<double> of_helpers_ = 0;
};

}  // namespace foldspan::inline base
