#pragma once

#include <doctest/doctest.h>

#include <functional>
#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace foldspan::test {

/// The step of loops that try every byte or case. Each try takes some thirty times as long under a sanitizer.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr std::size_t stride = 23;
#else
inline constexpr std::size_t stride = 1;
#endif

/// Reports that a test lacks its data or a tool. Under CI=true the test fails; elsewhere it is listed as skipped.
void missing(const std::string& reason);

/// The message of the Error that `action` throws; empty if it throws none.
std::string error_of(const std::function<void()>& action);

/// The largest absolute difference. Infinite if the sizes differ, or if only one side is NaN somewhere.
double max_difference(std::span<const double> a, std::span<const double> b);

/// As max_difference(), for two numbers.
double difference(double a, double b);

}  // namespace foldspan::test

/// Checks that a text holds a fragment, and shows the text if not.
#define CHECK_CONTAINS(text, fragment)                                                 \
    do {                                                                               \
        const std::string& checked_text = std::string(text);                           \
        CHECK_MESSAGE(checked_text.find(fragment) != std::string::npos, checked_text); \
    } while (false)

/// Checks that an expression throws an Error whose message holds a fragment.
#define CHECK_ERROR(expression, fragment) \
    CHECK_CONTAINS(::foldspan::test::error_of([&] { static_cast<void>(expression); }), fragment)
