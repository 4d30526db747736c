#pragma once

#include <csignal>
#include <stop_token>
#include <thread>

namespace foldspan::cli {

/// While it lives, SIGINT, SIGTERM and SIGUSR1 trigger a stop token instead of ending the program. One at a time.
class StopOnSignal {
public:
    StopOnSignal();
    ~StopOnSignal();
    StopOnSignal(const StopOnSignal&) = delete;
    StopOnSignal& operator=(const StopOnSignal&) = delete;

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    std::stop_source source_;
    std::thread listener_;
};

}  // namespace foldspan::cli
