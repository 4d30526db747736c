#pragma once

#include <stop_token>
#include <string>
#include <thread>

namespace foldspan::cli {

// The settings of the process that only a program may make: signals and the heap.

/// While it lives, SIGINT, SIGTERM and SIGUSR1 trigger a stop token instead of ending the program. One at a time.
///
/// Work that does not heed the token, such as a plug-in's fit, gets most of a second. Then the program prints
/// `farewell` and exits with the status for "stopped", which is safe: journals and outputs are built to survive a kill.
class StopOnSignal {
public:
    explicit StopOnSignal(std::string farewell = "foldspan: stopped on request");
    ~StopOnSignal();
    StopOnSignal(const StopOnSignal&) = delete;
    StopOnSignal& operator=(const StopOnSignal&) = delete;

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }

private:
    void listen(const std::stop_token& leaving);

    std::string farewell_;
    std::stop_source source_;
    std::jthread listener_;
};

/// Turns the SIGBUS of a mapped file that is cut short into a message, and the status for bad input.
void explain_lost_files();

/// Makes those three signals do nothing, except while a StopOnSignal lives.
void ignore_stop_signals();

/// Every block of splits allocates and frees its workspace, which is quick only if the heap keeps it. But each thread
/// may have a heap of its own, so together they keep only a small part of `memory`, unless that is 0.
void keep_freed_memory(std::size_t memory, std::size_t threads);

}  // namespace foldspan::cli
