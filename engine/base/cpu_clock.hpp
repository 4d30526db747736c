#pragma once

#include <atomic>

namespace foldspan::inline base {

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
    /// For its own thread to call.
    [[nodiscard]] double seconds() const;

private:
    CpuClock* helped_;
    CpuClock* earlier_;
    double start_;
    std::atomic<double> of_helpers_ = 0;
};

}  // namespace foldspan::inline base
