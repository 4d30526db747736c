#pragma once

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>

extern "C" void AnnotateIgnoreReadsBegin(const char* file, int line);
extern "C" void AnnotateIgnoreReadsEnd(const char* file, int line);
#endif

// oneTBB orders a task after the code that started it, but inside a library that ThreadSanitizer cannot see into.
// These calls tell it of that order. In other builds they do nothing.
namespace foldspan::inline base {

/// All that this thread has done so far comes before whatever follows a later take_over() of the same address.
inline void hand_over([[maybe_unused]] const void* address) {
#ifdef __SANITIZE_THREAD__
    __tsan_release(const_cast<void*>(address));
#endif
}

inline void take_over([[maybe_unused]] const void* address) {
#ifdef __SANITIZE_THREAD__
    __tsan_acquire(const_cast<void*>(address));
#endif
}

/// For a message, which oneTBB writes into its task only after the sender's hand_over().
template <class Message>
Message unwatched_copy(const Message& message) {
#ifdef __SANITIZE_THREAD__
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
#endif
    Message copy = message;
#ifdef __SANITIZE_THREAD__
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
#endif
    return copy;
}

}  // namespace foldspan::inline base
