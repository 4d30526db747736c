#include "cli/process.hpp"
#include "cli/commands.hpp"

#include <malloc.h>
#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <cstdio>

namespace foldspan::cli {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGUSR1};
constexpr std::chrono::milliseconds patience{800};

// Posting to a semaphore is one of the few things that a signal handler may do.
sem_t wake_up;
std::array<struct sigaction, stop_signals.size()> earlier_actions;

void on_signal(int /*signal*/) { ::sem_post(&wake_up); }

void on_lost_file(int /*signal*/) {
    constexpr std::string_view message =
        "foldspan: an input file changed while it was being read. Wait until it is saved, and try again.\n";
    [[maybe_unused]] const ssize_t written = ::write(STDERR_FILENO, message.data(), message.size());
    ::_exit(static_cast<int>(ExitStatus::bad_input));
}

}  // namespace

StopOnSignal::StopOnSignal(std::string farewell) : farewell_(std::move(farewell)) {
    ::sem_init(&wake_up, 0, 0);
    listener_ = std::jthread([this](const std::stop_token& leaving) { listen(leaving); });
    struct sigaction action{};
    action.sa_handler = on_signal;
    action.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < stop_signals.size(); ++i) {
        ::sigaction(stop_signals[i], &action, &earlier_actions[i]);
    }
}

StopOnSignal::~StopOnSignal() {
    // After one signal the program is on its way out, and a second must not change its exit status.
    for (std::size_t i = 0; i < stop_signals.size() && !source_.stop_requested(); ++i) {
        ::sigaction(stop_signals[i], &earlier_actions[i], nullptr);
    }
    listener_.request_stop();
    ::sem_post(&wake_up);
}

void StopOnSignal::listen(const std::stop_token& leaving) {
    while (::sem_wait(&wake_up) != 0) {
    }
    if (leaving.stop_requested()) {
        return;
    }
    source_.request_stop();
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, leaving, patience, [] { return false; });
    if (!leaving.stop_requested()) {
        std::fprintf(stderr, "%s%s\n", ::isatty(STDERR_FILENO) != 0 ? "\n" : "", farewell_.c_str());
        ::_exit(static_cast<int>(ExitStatus::stopped));
    }
}

void explain_lost_files() {
    std::signal(SIGBUS, on_lost_file);
    // A file size limit then fails the write, with a message, as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
}

void ignore_stop_signals() {
    for (const int signal : stop_signals) {
        std::signal(signal, SIG_IGN);
    }
}

void keep_freed_memory([[maybe_unused]] std::size_t memory, [[maybe_unused]] std::size_t threads) {
#if defined(__GLIBC__)
    // The range in which glibc moves this threshold by itself.
    constexpr std::size_t least = 128 << 10;
    constexpr std::size_t most = 32 << 20;
    const auto largest_kept = static_cast<int>(memory == 0 ? most : std::clamp(memory / threads / 32, least, most));
    mallopt(M_MMAP_THRESHOLD, largest_kept);
    mallopt(M_TRIM_THRESHOLD, 2 * largest_kept);
#endif
}

}  // namespace foldspan::cli
