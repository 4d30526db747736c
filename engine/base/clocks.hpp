#pragma once

#include <atomic>
#include <chrono>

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
    explicit CpuClock(CpuClock* helped = nullptr);
    ~CpuClock();
    CpuClock(const CpuClock&) = delete;
    CpuClock& operator=(const CpuClock&) = delete;

    /// The calling thread's newest clock, or null.
    static CpuClock* running();
    /// Adds time that was spent elsewhere on its behalf.
    void charge(double seconds) { of_helpers_ += seconds; }
    /// For its own thread to call.
    [[nodiscard]] double seconds() const;

private:
    CpuClock* helped_;
    CpuClock* earlier_;
    double start_;
    std::atomic<double> of_helpers_ = 0;
};

}  // namespace foldspan::inline base
