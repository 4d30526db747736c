#include "base/clocks.hpp"

#include <ctime>
#include <utility>

namespace foldspan::inline base {
namespace {

thread_local CpuClock* newest = nullptr;

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace

CpuClock::CpuClock(CpuClock* helped)
    : helped_(helped), earlier_(std::exchange(newest, this)), start_(thread_seconds()) {}

CpuClock::~CpuClock() {
    newest = earlier_;
    if (helped_ != nullptr) {
        helped_->of_helpers_ += seconds();
    }
}

CpuClock* CpuClock::running() { return newest; }

double CpuClock::seconds() const { return thread_seconds() - start_ + of_helpers_; }

}  // namespace foldspan::inline base
